// Strided elements numbered in one fixed order, so that any range of them can be visited.
#pragma once

#include "gpusort.h"
#include "system/arithmetic.h"

// The last axis varies fastest. There is at least one axis.
typedef struct gs_region {
    char *data;
    gs_dtype dtype;
    size_t count;
    int ndim;
    size_t shape[GS_MAX_DIMS];
    ptrdiff_t strides[GS_MAX_DIMS];
} gs_region;

// Consecutive elements of a region that lie an equal number of bytes apart.
typedef struct gs_span {
    char *data;
    ptrdiff_t element_stride;
    size_t count;
} gs_span;

// Starts a region of one element.
void gs_region_start(gs_region *region, char *data, gs_dtype dtype);

// Adds a new fastest axis, merged into the previous one where the strides allow.
void gs_region_append(gs_region *region, size_t extent, ptrdiff_t stride);

void gs_region_in_c_order(gs_region *region, const gs_array *array);

// For work that may visit the elements in any order.
void gs_region_in_memory_order(gs_region *region, const gs_array *array);

// The longest span that starts at element `begin` and stops at or before `end`.
gs_span gs_region_span(const gs_region *region, size_t begin, size_t end);

// Sets the strides that the array would have if it were dense and in C order. Returns its bytes.
size_t gs_dense_strides(const gs_array *array, ptrdiff_t strides[GS_MAX_DIMS]);

// Lists the array's axes by falling magnitude of stride.
void gs_axes_in_memory_order(const gs_array *array, int axes[GS_MAX_DIMS]);

// The byte offset of the element that comes `position`th when the last axis varies fastest.
static inline ptrdiff_t gs_offset_of(int ndim, const size_t *shape, const ptrdiff_t *strides,
                                     size_t position) {
    ptrdiff_t offset = 0;
    for (int axis = ndim - 1; axis > 0; axis--) {
        offset += (ptrdiff_t)(position % shape[axis]) * strides[axis];
        position /= shape[axis];
    }
    return offset + ((ptrdiff_t)position * strides[0]);
}

// An array of shape (outer, length, inner), whose rows run along the middle axis.
typedef struct gs_block {
    size_t outer;
    size_t length;
    size_t inner;
} gs_block;

gs_block gs_block_along(const gs_array *array, int axis);

static inline size_t gs_size_of(const gs_array *array) {
    return gs_block_along(array, -1).inner;
}
