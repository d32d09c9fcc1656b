// A resident sort in two halves, so that the host can copy while the device sorts.
#pragma once

#include "vulkan/stream.h"

enum {
    GS_MAX_SCRATCH_BUFFERS = 6
};

// What a running sort holds. All zero when none is running.
typedef struct gs_running_sort {
    gs_stream *stream;
    gs_buffer *scratch[GS_MAX_SCRATCH_BUFFERS];
    size_t scratch_count;
} gs_running_sort;

// gs_sort_finish must follow, after a failure too.
gs_status gs_sort_start(gs_running_sort *running, const gs_resident_sort *sort,
                        const gs_tuning *tuning);

// Waits for the sort, if one is running, and releases what it holds.
gs_status gs_sort_finish(gs_running_sort *running);
