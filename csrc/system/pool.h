// The library's worker threads. They start on first use, and afresh in a forked child.
#pragma once

#include "system/cancel.h"

// The threads worth using on `work` when each should get at least `least_share` of it.
unsigned gs_workers_for(size_t work, size_t least_share);

// No two tasks with the same `worker` run at once, and worker 0 is the calling thread.
typedef void gs_task(void *context, size_t task, unsigned worker);

// Runs tasks 0 to `task_count` - 1 on at most `workers` threads, and returns when all have ended.
// It cannot fail: when no other thread is to be had, the caller runs every task, so tasks must not
// wait for each other. Any thread may call, from a task or a cancel callback too.
// Once `cancel` is raised, tasks that have not begun are skipped and the result is false.
bool gs_parallel_for(size_t task_count, unsigned workers, gs_task *task, void *context,
                     gs_cancel *cancel);
