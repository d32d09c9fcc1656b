// What the last steps of resident sorts share.
#pragma once

#include "ops/operation.h"
#include "vulkan/backend.h"
#include "vulkan/ops/sorted_rows_constants.h"
#include "vulkan/plan/runner.h"

// A step on its way, and all that it holds.
typedef struct gs_running_step {
    const gs_job *job;
    bool descending;
    gs_runner running;  // For its stream.
    gs_buffer *values;  // Sorted.
    gs_buffer *indices; // Of 4 bytes. A step that wants them acquires this first.
    gs_buffer *table;   // The tally's word, then whatever the step's kernels are to know.
    gs_buffer *upload;  // The table's pinned source.
    gs_buffer *scratch;
} gs_running_step;

// Sorts the input into `values`, to the end, and describes the result.
gs_status gs_sort_for_step(gs_running_step *step, gs_sorted_rows *sorted);

// All keys after `last_present` are NaN or NaT.
gs_key_target gs_ascending_keys(gs_dtype dtype, uint64_t *last_present);

// Opens a runner, has `record` record the kernels, reads the report and releases all buffers.
gs_status gs_run_step(const gs_job *job, gs_status (*record)(gs_running_step *step));

// For a device that cannot run a step's kernels: it sorts, and the CPU does the rest at once.
gs_status gs_finish_on_host(gs_running_step *step);
