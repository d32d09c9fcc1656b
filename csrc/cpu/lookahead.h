// Overlaps memory traffic with sorting. A core can fetch about one cache line in the time that it
// sorts one, but only if it is asked for them a few at a time. So the caller lists the memory that
// it will need next, and the kernels prefetch a little of it between the steps of their work.
#pragma once

#include "common/elements.h"

// `count` lines of `length` adjacent elements each, which start `row_stride` bytes apart.
typedef struct gs_lines {
    char *data;
    size_t count;
    size_t length;
    ptrdiff_t row_stride;
    size_t element_size;
} gs_lines;

// The memory that is still to be prefetched. The caller sets `list` and `count`, or leaves all
// fields zero to prefetch nothing. The list is consumed from its end. The other fields say how far
// the present line has got.
typedef struct gs_lookahead {
    gs_lines *list;
    size_t count;
    const char *line;
    size_t offset;
    size_t size;
} gs_lookahead;

static inline void gs_lookahead_add(gs_lookahead *ahead, const char *data, size_t size) {
    if (size != 0) {
        ahead->list[ahead->count++] = (gs_lines){(char *)data, 1, size, 0, 1};
    }
}

// Prefetches the next four cache lines. Kernels call this about every 50 cycles.
GS_SPECIALIZED void gs_look_ahead(gs_lookahead *ahead) {
    if (ahead->offset >= ahead->size) {
        if (GS_LIKELY(ahead->count == 0)) {
            return;
        }
        gs_lines *lines = &ahead->list[ahead->count - 1];
        const size_t misalignment = (uintptr_t)lines->data % GS_CACHE_LINE;
        ahead->line = lines->data - misalignment;
        ahead->offset = 0;
        ahead->size = misalignment + (lines->length * lines->element_size);
        lines->data += lines->row_stride;
        ahead->count -= --lines->count == 0;
    }
    // The sort needs all of the first-level cache, so these lines go only to the second.
    for (size_t line = 0; line < 4; line++) {
        GS_PREFETCH_TO_SECOND_LEVEL(ahead->line + ahead->offset + (line * GS_CACHE_LINE));
    }
    ahead->offset += 4 * (size_t)GS_CACHE_LINE;
}
