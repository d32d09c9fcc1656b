// Transposition, a square of LANES by LANES keys at a time.
#pragma once

#include "cpu/kernel/network.h"

GS_SPECIALIZED void transpose_vectors(vec *v) {
    GS_UNROLLED
    for (size_t stage = 1; stage <= log2_of(LANES); stage++) {
        const size_t distance = LANES >> stage;
        GS_UNROLLED
        for (size_t i = 0; i < LANES; i++) {
            if (!(i & distance)) {
                vec_exchange(&v[i], &v[i + distance], distance);
            }
        }
    }
}

// Reads `rows` vectors and writes `columns` vectors, at most LANES each.
GS_SPECIALIZED void transpose_square(key *target, ptrdiff_t target_pitch, const key *source,
                                     ptrdiff_t source_pitch, size_t rows, size_t columns,
                                     bool exact) {
    vec v[LANES];
    GS_UNROLLED
    for (size_t i = 0; i < LANES; i++) {
        v[i] = exact && columns < LANES ? vec_load_first(source, columns) : vec_load(source);
        source += i + 1 < rows ? source_pitch : 0;
    }
    transpose_vectors(v);
    GS_UNROLLED
    for (size_t i = 0; i < LANES; i++) {
        if (i < columns && exact && rows < LANES) {
            vec_store_first(target, v[i], rows);
        } else if (i < columns) {
            vec_store(target, v[i]);
        }
        target += i + 1 < columns ? target_pitch : 0;
    }
}

// The last square of a side overlaps its neighbour, so partial vectors occur only where a side is
// shorter than LANES. Unless `exact`, those are loaded and stored whole.
static inline void transpose(void *target, ptrdiff_t target_pitch, const void *source,
                             ptrdiff_t source_pitch, size_t rows, size_t columns, bool exact) {
    const size_t height = gs_min(rows, LANES);
    const size_t width = gs_min(columns, LANES);
    for (size_t i = 0; i < rows; i += LANES) {
        for (size_t j = 0; j < columns; j += LANES) {
            const ptrdiff_t row = (ptrdiff_t)gs_min(i, rows - height);
            const ptrdiff_t column = (ptrdiff_t)gs_min(j, columns - width);
            key *to = (key *)target + (column * target_pitch) + row;
            const key *from = (const key *)source + (row * source_pitch) + column;
            if (height == LANES && width == LANES) {
                transpose_square(to, target_pitch, from, source_pitch, LANES, LANES, false);
            } else if (exact) {
                transpose_square(to, target_pitch, from, source_pitch, height, width, true);
            } else {
                transpose_square(to, target_pitch, from, source_pitch, height, width, false);
            }
        }
    }
}
