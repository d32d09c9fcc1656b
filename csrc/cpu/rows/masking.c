// Prepares swapped or masked elements, so that everything after treats them as plain ones.
#include "cpu/ops/row_operation.h"

enum {
    BYTE_COUNTS = 224 // Flags that one byte can count, in whole vectors.
};

gs_matrix gs_packed_like(gs_matrix model, char *data) {
    return gs_lies_across(model) ? gs_transposed(gs_dense_like(gs_transposed(model), data))
                                 : gs_dense_like(model, data);
}

static uint64_t last_in_order(gs_dtype dtype) {
    const gs_format format = gs_format_of(dtype);
    const uint64_t greatest = format.is_signed ? ~GS_SIGN : UINT64_MAX;
    return (gs_missing(format) ? gs_missing(format) : greatest) >> (64 - format.width);
}

GS_SPECIALIZED void count_along(gs_matrix mask, ptrdiff_t step, size_t *hidden) {
    for (size_t row = 0; row < mask.rows; row++) {
        for (size_t start = 0; start < mask.length; start += BYTE_COUNTS) {
            const char *flags = gs_stretch(gs_one_row(mask, row), start, 1).data;
            uint8_t count = 0;
            for (ptrdiff_t i = 0; i < (ptrdiff_t)gs_min(mask.length - start, BYTE_COUNTS); i++) {
                count += flags[i * step] != 0;
            }
            hidden[row] += count;
        }
    }
}

static void count_across(gs_matrix mask, size_t *hidden) {
    for (size_t first = 0; first < mask.rows; first += BYTE_COUNTS) {
        const size_t rows = gs_min(mask.rows - first, BYTE_COUNTS);
        for (size_t start = 0; start < mask.length; start += BYTE_COUNTS) {
            uint8_t counts[BYTE_COUNTS] = {0};
            for (size_t i = start; i < gs_min(start + BYTE_COUNTS, mask.length); i++) {
                const char *flags = gs_stretch(mask, i, 1).data + first;
                for (size_t row = 0; row < rows; row++) {
                    counts[row] += flags[row] != 0;
                }
            }
            for (size_t row = 0; row < rows; row++) {
                hidden[first + row] += counts[row];
            }
        }
    }
}

static void count_hidden(gs_matrix mask, size_t *hidden) {
    if (mask.element_stride == 1) {
        count_along(mask, 1, hidden);
    } else if (mask.row_stride == 1) {
        count_across(mask, hidden);
    } else {
        count_along(mask, mask.element_stride, hidden);
    }
}

static gs_lines lines_of(gs_matrix matrix, bool are_joined) {
    return (gs_lines){matrix.data, are_joined ? 1 : matrix.rows,
                      matrix.length * (are_joined ? matrix.rows : 1), matrix.row_stride,
                      matrix.dtype.size};
}

static void copy_lines(char *target, gs_matrix input, gs_matrix mask) {
    const size_t size = input.dtype.size;
    const uint64_t filler = last_in_order(input.dtype);
    if (input.element_stride == (ptrdiff_t)size && (!mask.data || mask.element_stride == 1)) {
        const bool are_joined = input.row_stride == (ptrdiff_t)(input.length * size) &&
                                (!mask.data || mask.row_stride == (ptrdiff_t)mask.length);
        const gs_lines source = lines_of(input, are_joined);
        const gs_lines flags = lines_of(mask, are_joined);
        gs_cpu_kernels_for(gs_max(size, 4))
            ->stage(target, &source, input.dtype.swapped, &flags, filler);
        return;
    }
    for (size_t row = 0; row < input.rows; row++, target += input.length * size) {
        gs_copy_span((gs_span){target, (ptrdiff_t)size, input.length}, gs_one_row(input, row).data,
                     input.element_stride, input.dtype);
        for (size_t i = 0; mask.data && i < input.length; i++) {
            if (*gs_stretch(gs_one_row(mask, row), i, 1).data) {
                gs_store_bits(target + (i * size), size, filler);
            }
        }
    }
}

gs_matrix gs_stage(gs_matrix input, gs_matrix mask, char *target, size_t *hidden) {
    if (!mask.data && !input.dtype.swapped) {
        return input;
    }
    const bool is_across = gs_lies_across(input);
    copy_lines(target, is_across ? gs_transposed(input) : input,
               is_across ? gs_transposed(mask) : mask);
    if (mask.data) {
        count_hidden(mask, hidden);
    }
    return gs_packed_like(input, target);
}
