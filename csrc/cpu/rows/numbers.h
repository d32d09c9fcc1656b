// Reads the elements of a row as float64 numbers.
#pragma once

#include "common/keys.h"
#include "common/numbers.h"
#include "cpu/rows/matrix.h"

// The arithmetic that C shares with GLSL reads a row through gs_number_at. The shaders' counterpart
// is in shaders/ops/number_rows.glsl.
typedef struct gs_number_row {
    const char *data; // In the host's byte order.
    ptrdiff_t stride;
    gs_kind kind; // Not GS_TIME.
    size_t size;
} gs_number_row;

// `size` is that of the row's elements. A caller that passes a constant gets code for that size.
GS_SPECIALIZED gs_number_row gs_numbers_in(gs_matrix row, size_t size) {
    return (gs_number_row){row.data, row.element_stride, row.dtype.kind, size};
}

// A NaN of 2 bytes gives some number. Wider NaNs give NaN.
GS_SPECIALIZED double gs_number_at(gs_number_row row, uint64_t position) {
    const char *element = row.data + ((ptrdiff_t)position * row.stride);
    const uint64_t bits = gs_load_bits(element, row.size);
    const unsigned unused = 64 - (8 * (unsigned)row.size);
    if (row.kind == GS_FLOAT && row.size == sizeof(float)) {
        float number = 0;
        memcpy(&number, element, sizeof number);
        return number;
    }
    if (row.kind == GS_FLOAT && row.size == sizeof(double)) {
        return gs_real_with_bits(bits);
    }
    if (row.kind == GS_UNSIGNED) {
        return (double)bits;
    }
    if (row.kind == GS_SIGNED || row.size != 2) {
        return (double)((int64_t)(bits << unused) >> unused);
    }
    const gs_format half = {16, row.kind == GS_FLOAT ? 10 : 7, true, false};
    return gs_number_of(bits << unused, half);
}
