// Transposition, a square of LANES by LANES keys at a time.
#pragma once

#include "cpu/kernel/network.h"

// Reads `rows` vectors and writes `columns` vectors, at most LANES each.
GS_SPECIALIZED void transpose_square(key *target, size_t target_pitch, const key *source,
                                     size_t source_pitch, size_t rows, size_t columns) {
    vec v[LANES];
    GS_UNROLLED
    for (size_t i = 0; i < LANES; i++) {
        v[i] = vec_load(source);
        source += i + 1 < rows ? source_pitch : 0;
    }
    GS_UNROLLED
    for (size_t stage = 1; stage <= log2_of(LANES); stage++) {
        const size_t distance = LANES >> stage;
        GS_UNROLLED
        for (size_t i = 0; i < LANES; i++) {
            if (!(i & distance)) {
                vec_deal(&v[i], &v[i + distance], distance);
            }
        }
    }
    GS_UNROLLED
    for (size_t i = 0; i < LANES; i++) {
        if (i < columns) {
            vec_store(target + (i * target_pitch), v[i]);
        }
    }
}

// Whole vectors are stored, so the end of one target row spills into the start of the next.
// Taking the last source rows first lets the right keys overwrite the spill.
static void transpose(void *target, size_t target_pitch, const void *source, size_t source_pitch,
                      size_t rows, size_t columns) {
    for (size_t band = gs_ceil_div(rows, LANES); band-- > 0;) {
        const size_t row = band * LANES;
        for (size_t column = 0; column < columns; column += LANES) {
            key *to = (key *)target + (column * target_pitch) + row;
            const key *from = (const key *)source + (row * source_pitch) + column;
            if (row + LANES <= rows && column + LANES <= columns) {
                transpose_square(to, target_pitch, from, source_pitch, LANES, LANES);
            } else {
                transpose_square(to, target_pitch, from, source_pitch, rows - row,
                                 columns - column);
            }
        }
    }
}
