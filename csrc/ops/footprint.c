// Splits a footprint into boxes. Along each axis, neighbouring slices that are alike are taken
// together, and each such stretch is split along the remaining axes.
#include "common/status.h"
#include "ops/windows.h"

#include <stdlib.h>
#include <string.h>

typedef struct splitter {
    gs_footprint *footprint; // Boxes are only counted while it has no `bounds`.
    int ndim;
    const size_t *sizes;
    uint32_t box[2 * GS_MAX_DIMS];
} splitter;

static void add_box(const splitter *s, size_t cells) {
    gs_footprint *footprint = s->footprint;
    const size_t entries = 2 * (size_t)s->ndim;
    if (footprint->bounds) {
        memcpy(footprint->bounds + (footprint->box_count * entries), s->box,
               entries * sizeof *s->box);
    }
    footprint->box_count++;
    footprint->cells += cells;
}

// `marks` holds the `length` marks of one slice, which stands for `copies` that are alike.
static void split(splitter *s, int axis, const uint8_t *marks, size_t length, size_t copies) {
    if (axis == s->ndim) {
        if (!marks || *marks) {
            add_box(s, copies);
        }
        return;
    }
    const size_t size = s->sizes[axis];
    const size_t pitch = length / size;
    for (size_t begin = 0, end = 0; begin < size; begin = end) {
        const uint8_t *slice = marks ? marks + (begin * pitch) : NULL;
        end = marks ? begin + 1 : size;
        while (end < size && memcmp(slice, marks + (end * pitch), pitch) == 0) {
            end++;
        }
        s->box[2 * (size_t)axis] = (uint32_t)begin;
        s->box[(2 * (size_t)axis) + 1] = (uint32_t)end;
        split(s, axis + 1, slice, pitch, copies * (end - begin));
    }
}

gs_status gs_split_footprint(gs_footprint *footprint, const uint8_t *marks, int ndim,
                             const size_t *sizes) {
    size_t length = 1;
    for (int axis = 0; axis < ndim; axis++) {
        length *= sizes[axis];
    }
    gs_footprint counted = {0};
    split(&(splitter){&counted, ndim, sizes, {0}}, 0, marks, length, 1);
    const size_t size = counted.box_count * 2 * (size_t)ndim * sizeof *footprint->bounds;
    if (size == 0) {
        return gs_fail(GS_INVALID_ARGUMENT, "the footprint has no cell");
    }
    *footprint = (gs_footprint){.bounds = malloc(size)};
    if (!footprint->bounds) {
        return gs_fail(GS_OUT_OF_MEMORY, "unable to allocate %zu bytes for a footprint", size);
    }
    split(&(splitter){footprint, ndim, sizes, {0}}, 0, marks, length, 1);
    return GS_OK;
}
