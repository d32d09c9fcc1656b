// Reorders the rows of one array by the indices that sort another.
#pragma once

#include "common/cancel.h"
#include "common/status.h"

#include <stddef.h>

// Three dense arrays of shape (outer, length, inner) that do not overlap. Elements need no
// alignment.
typedef struct gs_gather_request {
    char *target;
    const char *source;
    const size_t *indices;
    size_t element_size; // 1, 2, 4 or 8 bytes.
    size_t count;        // Elements in each array.
    size_t length;
    size_t inner;
} gs_gather_request;

// target[o, i, n] = source[o, indices[o, i, n], n]. An index past the row reads its last element.
gs_status gs_cpu_gather(const gs_gather_request *request, gs_cancel *cancel);
