// A resident sort in two halves, so that the host can copy while the device sorts.
#pragma once

#include "vulkan/algorithms/plan.h"

// What a running sort holds. All zero when none is running.
typedef struct gs_running_sort {
    gs_stream *stream;
    gs_cancel *cancel;
    gs_buffer *scratch[GS_ROLES];
} gs_running_sort;

// gs_sort_finish must follow, after a failure too.
gs_status gs_sort_start(const gs_gpu *gpu, const gs_request *sort, gs_cancel *cancel,
                        gs_running_sort *running);

// Waits for the sort, if one is running, and releases what it holds.
gs_status gs_sort_finish(gs_running_sort *running);
