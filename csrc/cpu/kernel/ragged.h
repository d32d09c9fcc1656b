// Sorts short rows of unequal length. Those of like length stand side by side as columns, each
// padded to the height of the longest.
#pragma once

#include "cpu/kernel/sort_rows.h"

// Blends the first `count` lanes of `a`, if any, with the remaining lanes of `b`. A blend and a
// whole store are used in place of a masked store, which is slow on AMD.
static inline vec first_lanes_of(vec a, ptrdiff_t count, vec b) {
    static const key masks[2 * GS_MAX_LANES] = {-1, -1, -1, -1, -1, -1, -1, -1,
                                                -1, -1, -1, -1, -1, -1, -1, -1};
    const vec mask =
        vec_load(masks + GS_MAX_LANES - (count < 0 ? 0 : gs_min((size_t)count, LANES)));
    return (a & mask) | (b & ~mask);
}

// Takes LANES segments, of which the last is the longest.
static void sort_segments_as_columns(key *keys, const gs_segment *segments, gs_lookahead *ahead) {
    _Alignas(vec) key tile[MAX_HEIGHT * LANES];
    const ptrdiff_t height = segments[LANES - 1].length;
    vec v[LANES];
    for (ptrdiff_t position = 0; position < height; position += LANES) {
        GS_UNROLLED
        for (size_t i = 0; i < LANES; i++) {
            v[i] = first_lanes_of(vec_load(keys + segments[i].start + position),
                                  segments[i].length - position, vec_broadcast(KEY_MAX));
        }
        transpose_vectors(v);
        GS_UNROLLED
        for (size_t i = 0; i < LANES; i++) {
            vec_store(tile + ((position + i) * LANES), v[i]);
        }
    }
    sort_key_columns(tile, (size_t)height, LANES, ahead);
    for (ptrdiff_t position = 0; position < height; position += LANES) {
        GS_UNROLLED
        for (size_t i = 0; i < LANES; i++) {
            v[i] = vec_load(tile + ((position + i) * LANES));
        }
        transpose_vectors(v);
        GS_UNROLLED
        for (size_t i = 0; i < LANES; i++) {
            key *place = keys + segments[i].start + position;
            vec_store(place, first_lanes_of(v[i], segments[i].length - position, vec_load(place)));
        }
    }
}

static void sort_segments(void *keys, void *spare, const gs_segment *segments, size_t count,
                          gs_lookahead *ahead) {
    for (const gs_segment *end = segments + count; end > segments;) {
        const gs_segment longest = end[-1];
        // Padding takes as long to sort as keys do, so segments go side by side only if the middle
        // one is nearly as long as the longest, or all are very short.
        const size_t middle = end[-1 - (LANES / 2)].length;
        if (longest.length <= MAX_HEIGHT &&
            (4 * middle > 3 * (size_t)longest.length || longest.length <= 2 * LANES)) {
            end -= LANES;
            sort_segments_as_columns(keys, end, ahead);
        } else {
            sort_keys((key *)keys + longest.start, spare, longest.length, ahead);
            end--;
        }
    }
}
