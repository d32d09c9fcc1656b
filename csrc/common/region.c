#include "common/region.h"

void gs_region_start(gs_region *region, char *data, gs_dtype dtype) {
    region->data = data;
    region->dtype = dtype;
    region->count = 1;
    region->ndim = 1;
    region->shape[0] = 1;
    region->strides[0] = dtype.size;
}

void gs_region_append(gs_region *region, size_t extent, ptrdiff_t stride) {
    if (extent == 1) {
        return;
    }
    int last = region->ndim - 1;
    if (region->shape[last] != 1 && region->strides[last] != (ptrdiff_t)extent * stride) {
        last = region->ndim++;
        region->shape[last] = 1;
    }
    region->count *= extent;
    region->shape[last] *= extent;
    region->strides[last] = stride;
}

void gs_region_in_c_order(gs_region *region, const gs_array *array) {
    gs_region_start(region, array->data, array->dtype);
    for (int axis = 0; axis < array->ndim; axis++) {
        gs_region_append(region, (size_t)array->shape[axis], array->strides[axis]);
    }
}

void gs_region_in_memory_order(gs_region *region, const gs_array *array) {
    int axes[GS_MAX_DIMS];
    gs_axes_in_memory_order(array, axes);
    gs_region_start(region, array->data, array->dtype);
    for (int i = 0; i < array->ndim; i++) {
        const ptrdiff_t extent = array->shape[axes[i]];
        const ptrdiff_t stride = array->strides[axes[i]];
        if (stride < 0 && extent > 0) {
            region->data += (extent - 1) * stride;
        }
        gs_region_append(region, (size_t)extent, (ptrdiff_t)gs_magnitude(stride));
    }
}

gs_span gs_region_span(const gs_region *region, size_t begin, size_t end) {
    const int last = region->ndim - 1;
    return (gs_span){
        .data = region->data + gs_offset_of(region->ndim, region->shape, region->strides, begin),
        .element_stride = region->strides[last],
        .count = gs_min(end - begin, region->shape[last] - (begin % region->shape[last])),
    };
}

size_t gs_dense_strides(const gs_array *array, ptrdiff_t strides[GS_MAX_DIMS]) {
    size_t bytes = array->dtype.size;
    for (int axis = array->ndim; axis-- > 0; bytes *= (size_t)array->shape[axis]) {
        strides[axis] = (ptrdiff_t)bytes;
    }
    return bytes;
}

void gs_axes_in_memory_order(const gs_array *array, int axes[GS_MAX_DIMS]) {
    for (int axis = 0; axis < array->ndim; axis++) {
        int place = axis;
        while (place > 0 &&
               gs_magnitude(array->strides[axes[place - 1]]) < gs_magnitude(array->strides[axis])) {
            axes[place] = axes[place - 1];
            place--;
        }
        axes[place] = axis;
    }
}

gs_block gs_block_along(const gs_array *array, int axis) {
    size_t parts[] = {1, 1, 1};
    for (int i = 0; i < array->ndim; i++) {
        parts[(i >= axis) + (i > axis)] *= (size_t)array->shape[i];
    }
    return (gs_block){parts[0], parts[1], parts[2]};
}
