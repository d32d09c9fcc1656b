// Streams a host array's rows through the device, a batch of whole rows at a time.
#pragma once

#include "vulkan/algorithms/algorithms.h"

enum {
    GS_BATCH_INDEX_SIZE = 4 // On the device and the link.
};

// The most elements that one batch can have, given the memory that is free now.
size_t gs_batch_capacity(const gs_gpu *gpu, const gs_rows *rows);

// No batch has more than `capacity` elements, which must be at least one row's.
gs_status gs_sort_in_batches(const gs_gpu *gpu, const gs_rows *rows, size_t capacity);
