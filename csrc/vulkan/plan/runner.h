// Runs plans. A sort may run several, and the host may copy while the device works on the last.
#pragma once

#include "vulkan/plan/plan.h"

// What a running sort holds. All zero when none is running.
typedef struct gs_running_sort {
    const gs_gpu *gpu;
    gs_stream *stream;
    gs_cancel *cancel;
    gs_buffer *scratch[GS_ROLES]; // A later plan finds there what an earlier one left.
} gs_running_sort;

// gs_sort_finish must follow, after a failure too.
gs_status gs_sort_open(const gs_gpu *gpu, gs_cancel *cancel, gs_running_sort *running);

// Gives the plan its buffers, and records its steps.
gs_status gs_record_plan(gs_running_sort *running, const gs_request *sort, const gs_plan *plan);

// For a place that is absolute, or in scratch that an earlier plan did not borrow.
static inline uint64_t gs_address_of(const gs_running_sort *running, gs_place place) {
    return place.offset + (place.role == GS_ABSOLUTE ? 0 : running->scratch[place.role]->address);
}

// Waits for what is recorded, and copies the start of `buffer` to the host.
gs_status gs_read_back(const gs_running_sort *running, const gs_buffer *buffer, void *host,
                       size_t bytes);

// Opens a merge sort of equal rows, and submits it.
gs_status gs_sort_start(const gs_gpu *gpu, const gs_request *sort, gs_cancel *cancel,
                        gs_running_sort *running);

// Waits for what was submitted, and releases what the sort holds.
gs_status gs_sort_finish(gs_running_sort *running);
