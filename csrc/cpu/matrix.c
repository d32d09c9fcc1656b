// The kernels want adjacent elements. Where those lie along the rows they get them directly, where
// across the rows through a transposition, and otherwise through a scalar copy.
#include "cpu/matrix.h"

static gs_matrix matrix_of(const gs_rows *rows, const gs_operand *operand, const char *data,
                           size_t count, size_t length) {
    const ptrdiff_t stride = operand->strides[rows->ndim - 1];
    return (gs_matrix){(char *)data, operand->dtype, count, length, stride, operand->step};
}

gs_operands gs_operands_at(const gs_rows *rows, size_t first_row, size_t count) {
    const gs_row row = gs_row_at(rows, first_row);
    return (gs_operands){
        .input = matrix_of(rows, &rows->input, row.input, count, rows->length),
        .values = matrix_of(rows, &rows->values, row.values, count, rows->keep),
        .indices = matrix_of(rows, &rows->indices, row.indices, count, rows->keep),
    };
}

gs_matrix gs_dense_like(gs_matrix shape, char *data) {
    shape.data = data;
    shape.dtype.swapped = false;
    shape.step = shape.dtype.size;
    shape.stride = (ptrdiff_t)shape.length * shape.step;
    return shape;
}

static bool has_lines(gs_matrix matrix) {
    return matrix.step == matrix.dtype.size && !matrix.dtype.swapped;
}

static bool has_lines_across(gs_matrix matrix) {
    return matrix.rows > 1 && has_lines(gs_transposed(matrix));
}

static bool is_one_span(gs_matrix matrix) {
    return matrix.stride == (ptrdiff_t)matrix.length * matrix.step;
}

static gs_lines lines_of(gs_matrix matrix) {
    if (is_one_span(matrix)) {
        return (gs_lines){matrix.data, 1, matrix.rows * matrix.length, 0, matrix.dtype.size};
    }
    return (gs_lines){matrix.data, matrix.rows, matrix.length, matrix.stride, matrix.dtype.size};
}

static void copy_matrix(gs_matrix target, gs_matrix source) {
    gs_dtype dtype = target.dtype;
    dtype.swapped = target.dtype.swapped != source.dtype.swapped;
    if (is_one_span(target) && is_one_span(source)) {
        target.length *= target.rows;
        target.rows = 1;
    }
    for (ptrdiff_t row = 0; row < (ptrdiff_t)target.rows; row++) {
        const gs_span span = {target.data + (row * target.stride), target.step, target.length};
        gs_copy_span(span, source.data + (row * source.stride), source.step, dtype);
    }
}

static void copy_share(void *context, size_t begin, size_t end, const gs_team *self) {
    (void)self;
    const gs_matrix *pair = context;
    copy_matrix(gs_stretch(pair[0], begin, end - begin), gs_stretch(pair[1], begin, end - begin));
}

bool gs_copy_row(gs_matrix target, gs_matrix source, const gs_team *team) {
    gs_matrix pair[] = {target, source};
    return gs_team_run(team, target.length, gs_team_share(team, target.length, 1), copy_share,
                       pair);
}

void gs_read_keys(const gs_plan *plan, char *keys, gs_matrix source, char *spare) {
    const bool across = !has_lines(source) && has_lines_across(source);
    if (!has_lines(source) && !across) {
        const gs_matrix staged = gs_dense_like(source, spare);
        copy_matrix(staged, source);
        source = staged;
    }
    const gs_lines lines = lines_of(across ? gs_transposed(source) : source);
    plan->encoder->encode(across ? spare : keys, &lines, &plan->map, plan->form != GS_KEYS);
    if (across) {
        plan->encoder->transpose(keys, spare, source.length, source.rows);
    }
}

static void write_sorted(const gs_plan *plan, gs_matrix target, const char *sorted, char *spare,
                         bool as_indices) {
    if (!has_lines(target) && has_lines_across(target)) {
        plan->sorter->transpose(spare, sorted, target.rows, target.length);
        sorted = spare;
        target = gs_transposed(target);
    }
    const gs_matrix staged = has_lines(target) ? target : gs_dense_like(target, spare);
    const gs_lines lines = lines_of(staged);
    if (as_indices) {
        plan->sorter->unpack_indices(&lines, sorted, plan->index_bits);
    } else {
        plan->sorter->decode(&lines, sorted, &plan->map);
    }
    if (!has_lines(target)) {
        copy_matrix(target, staged);
    }
}

void gs_write_keys(const gs_plan *plan, gs_matrix target, const char *keys, char *spare) {
    write_sorted(plan, target, keys, spare, false);
}

void gs_write_indices(const gs_plan *plan, gs_matrix target, const char *words, char *spare) {
    write_sorted(plan, target, words, spare, true);
}

void gs_write_named(const gs_plan *plan, gs_matrix target, gs_matrix input, const char *words,
                    char *spare) {
    gs_matrix staged = gs_dense_like(target, spare);
    staged.dtype = input.dtype;
    plan->sorter->gather(spare, &input, words, target.length, plan->index_bits);
    copy_matrix(target, staged);
}

void gs_write_words(const gs_plan *plan, const gs_operands *operands, const char *words,
                    char *spare) {
    if (operands->values.data) {
        gs_write_named(plan, operands->values, operands->input, words, spare);
    }
    if (operands->indices.data) {
        gs_write_indices(plan, operands->indices, words, spare);
    }
}
