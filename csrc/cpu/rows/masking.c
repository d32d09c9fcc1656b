#include "cpu/rows/masking.h"

// Masks are counted in bytes, which the compiler vectorizes well. A byte can count this many flags,
// which is also a whole number of vectors.
enum {
    FLAGS_PER_BYTE = 224
};

gs_matrix gs_packed_like(gs_matrix model, char *data) {
    return gs_lies_across(model) ? gs_transposed(gs_dense_like(gs_transposed(model), data))
                                 : gs_dense_like(model, data);
}

uint64_t gs_last_in_order(gs_dtype dtype, bool descending) {
    const gs_format format = gs_format_of(dtype);
    const uint64_t greatest = format.is_signed ? ~GS_SIGN : UINT64_MAX;
    const uint64_t extreme = descending ? ~greatest : greatest;
    return (gs_missing(format) ? gs_missing(format) : extreme) >> (64 - format.width);
}

// For a mask whose flags are closest along its rows.
GS_SPECIALIZED void count_along(gs_matrix mask, ptrdiff_t stride, size_t *counts) {
    for (size_t row = 0; row < mask.rows; row++) {
        for (size_t start = 0; start < mask.length; start += FLAGS_PER_BYTE) {
            const char *flags = gs_stretch(gs_one_row(mask, row), start, 1).data;
            uint8_t count = 0;
            for (ptrdiff_t i = 0; i < (ptrdiff_t)gs_min(mask.length - start, FLAGS_PER_BYTE); i++) {
                count += flags[i * stride] != 0;
            }
            counts[row] += count;
        }
    }
}

// For a mask whose rows lie side by side, so that a vector holds one flag of each.
static void count_across(gs_matrix mask, size_t *counts) {
    for (size_t first = 0; first < mask.rows; first += FLAGS_PER_BYTE) {
        const size_t rows = gs_min(mask.rows - first, FLAGS_PER_BYTE);
        for (size_t start = 0; start < mask.length; start += FLAGS_PER_BYTE) {
            uint8_t partial[FLAGS_PER_BYTE] = {0};
            for (size_t i = start; i < gs_min(start + FLAGS_PER_BYTE, mask.length); i++) {
                const char *flags = gs_stretch(mask, i, 1).data + first;
                for (size_t row = 0; row < rows; row++) {
                    partial[row] += flags[row] != 0;
                }
            }
            for (size_t row = 0; row < rows; row++) {
                counts[first + row] += partial[row];
            }
        }
    }
}

void gs_count_masked(gs_matrix mask, size_t *counts) {
    if (mask.element_stride == 1) {
        count_along(mask, 1, counts);
    } else if (mask.row_stride == 1) {
        count_across(mask, counts);
    } else {
        count_along(mask, mask.element_stride, counts);
    }
}

// Rows that follow one another without a gap are joined into one line.
static gs_lines lines_of(gs_matrix matrix, bool are_joined) {
    return (gs_lines){matrix.data, are_joined ? 1 : matrix.rows,
                      matrix.length * (are_joined ? matrix.rows : 1), matrix.row_stride,
                      matrix.dtype.size};
}

static void copy_lines(char *target, gs_matrix values, gs_matrix mask, uint64_t filler) {
    const size_t size = values.dtype.size;
    if (values.element_stride == (ptrdiff_t)size && (!mask.data || mask.element_stride == 1)) {
        const bool are_joined = values.row_stride == (ptrdiff_t)(values.length * size) &&
                                (!mask.data || mask.row_stride == (ptrdiff_t)mask.length);
        const gs_lines source = lines_of(values, are_joined);
        const gs_lines flags = lines_of(mask, are_joined);
        gs_cpu_kernels_for(gs_max(size, 4))
            ->stage(target, &source, values.dtype.swapped, &flags, filler);
        return;
    }
    for (size_t row = 0; row < values.rows; row++, target += values.length * size) {
        gs_copy_span((gs_span){target, (ptrdiff_t)size, values.length},
                     gs_one_row(values, row).data, values.element_stride, values.dtype);
        for (size_t i = 0; mask.data && i < values.length; i++) {
            if (*gs_stretch(gs_one_row(mask, row), i, 1).data) {
                gs_store_bits(target + (i * size), size, filler);
            }
        }
    }
}

gs_matrix gs_replace_masked(gs_matrix values, gs_matrix mask, uint64_t filler, char *target) {
    if ((!mask.data && !values.dtype.swapped) || values.length == 0) {
        return values;
    }
    const bool is_across = gs_lies_across(values);
    copy_lines(target, is_across ? gs_transposed(values) : values,
               is_across ? gs_transposed(mask) : mask, filler);
    return gs_packed_like(values, target);
}
