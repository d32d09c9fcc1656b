// Moves strided host elements to and from a dense device buffer, on the thread pool.
#pragma once

#include "vulkan/backend.h"

typedef struct gs_transfer {
    bool uploads;
    gs_buffer *buffer;
    size_t element_size; // In the buffer: the region's, or 4 for indices that widen on the way out.
    const gs_region *region;
    size_t first; // The region's element that belongs at the buffer's start.
    size_t count;
    gs_cancel *cancel;
} gs_transfer;

gs_status gs_run_transfer(const gs_gpu *gpu, const gs_transfer *transfer);
