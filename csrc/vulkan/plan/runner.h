// Runs plans. A sort may run several, and the host may copy while the device works on the last.
#pragma once

#include "vulkan/plan/plan.h"

// What a running sort holds. All zero when none is runner.
typedef struct gs_runner {
    const gs_gpu *gpu;
    gs_stream *stream;
    gs_cancel *cancel;
    gs_buffer *scratch[GS_ROLES]; // A later plan finds there what an earlier one left.
} gs_runner;

// gs_runner_finish must follow, after a failure too.
gs_status gs_runner_open(const gs_gpu *gpu, gs_cancel *cancel, gs_runner *runner);

// Gives the plan its buffers, and records its dispatches.
gs_status gs_record_plan(gs_runner *runner, const gs_request *sort, const gs_plan *plan);

// For a location that is absolute, or in scratch that an earlier plan did not borrow.
static inline uint64_t gs_address_of(const gs_runner *runner, gs_location location) {
    return location.offset +
           (location.role == GS_ABSOLUTE ? 0 : runner->scratch[location.role]->address);
}

// Waits for what is recorded, and copies the start of `buffer` to the host.
gs_status gs_read_back(const gs_runner *runner, const gs_buffer *buffer, void *host, size_t bytes);

// Opens a merge sort of equal rows, and submits it.
gs_status gs_sort_start(const gs_gpu *gpu, const gs_request *sort, gs_cancel *cancel,
                        gs_runner *runner);

// Waits for what was submitted, and releases what the sort holds.
gs_status gs_runner_finish(gs_runner *runner);
