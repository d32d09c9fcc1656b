// Streams a host array's rows through the device, a batch of whole rows at a time.
#pragma once

#include "vulkan/backend.h"

enum {
    GS_BATCH_INDEX_SIZE = 4,   // On the device and the link.
    GS_SMALLEST_CAPACITY = 64, // Elements. A shortage of memory shrinks batches no further.
};

// Rewords the latest failure, which struck while results were replacing the input.
static inline gs_status gs_input_lost(void) {
    return gs_fail(GS_INPUT_LOST, "%s, after part of the input was overwritten", gs_last_error());
}

// The most elements that one batch can have, given the memory that is free now.
size_t gs_batch_capacity(const gs_gpu *gpu, const gs_rows *rows);

// No batch has more than `capacity` elements, which must be at least one row's.
gs_status gs_sort_in_batches(const gs_gpu *gpu, const gs_rows *rows, size_t capacity);
