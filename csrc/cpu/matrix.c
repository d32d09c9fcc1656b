// The kernels want adjacent elements. Where those lie along the rows they get them directly, where
// across the rows through a transposition, and otherwise through a scalar copy.
#include "cpu/matrix.h"

#include "system/arithmetic.h"

enum {
    MIN_UNFOLD_LENGTH = 1024,
    STRIP_KEYS = 3072,
    STRIP_ALIGNMENT = 16, // A multiple of every vector's lanes.
};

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

void gs_lookahead_add_matrix(gs_lookahead *ahead, gs_matrix matrix) {
    matrix = has_lines(matrix) ? matrix : gs_transposed(matrix);
    if (matrix.data && matrix.length > 1 && matrix.rows != 0 && has_lines(matrix)) {
        ahead->list[ahead->count++] = lines_of(matrix);
    }
}

// Positions to transpose at a time, so that they pass through the first-level cache.
static size_t strip_length(gs_matrix matrix) {
    return gs_round_up(gs_ceil_div(STRIP_KEYS, matrix.rows), STRIP_ALIGNMENT);
}

static void encode(const gs_plan *plan, char *keys, gs_matrix source) {
    const gs_lines lines = lines_of(source);
    plan->encoder->encode(keys, &lines, &plan->map, plan->form != GS_KEYS);
}

static void read_strip(const gs_plan *plan, char *keys, gs_matrix source, size_t begin, size_t end,
                       char *spare) {
    encode(plan, spare, gs_transposed(gs_stretch(source, begin, end - begin)));
    plan->encoder->transpose(keys + (begin * plan->encoder->key_size), source.length, spare,
                             source.rows, end - begin, source.rows);
}

void gs_read_keys(const gs_plan *plan, char *keys, gs_matrix source, char *spare) {
    if (has_lines(source)) {
        encode(plan, keys, source);
    } else if (has_lines_across(source)) {
        // The last strip goes first, since it spills onto the start of the next row.
        const size_t strip = strip_length(source);
        const size_t last = (source.length - 1) / strip * strip;
        read_strip(plan, keys, source, last, source.length, spare);
        for (size_t begin = 0; begin < last; begin += strip) {
            read_strip(plan, keys, source, begin, begin + strip, spare);
        }
    } else {
        copy_matrix(gs_dense_like(source, spare), source);
        encode(plan, keys, gs_dense_like(source, spare));
    }
}

void gs_read_sample(const gs_plan *plan, char *keys, gs_matrix row, size_t count, char *spare) {
    const size_t size = row.dtype.size;
    const size_t spacing = row.length / count;
    for (size_t i = 0; i < count; i++) {
        const char *element = gs_stretch(row, gs_sample_position(i, spacing), 1).data;
        gs_store_bits(spare + (i * size), size,
                      gs_reorder_bytes(gs_load_bits(element, size), row.dtype));
    }
    encode(plan, keys, gs_dense_like(gs_stretch(row, 0, count), spare));
}

static void decode(const gs_plan *plan, gs_matrix target, const char *sorted, bool as_indices) {
    const gs_lines lines = lines_of(target);
    if (as_indices) {
        plan->sorter->unpack_indices(&lines, sorted, plan->index_bits);
    } else {
        plan->sorter->decode(&lines, sorted, &plan->map);
    }
}

static void write_sorted(const gs_plan *plan, gs_matrix target, const char *sorted, char *spare,
                         bool as_indices) {
    if (has_lines(target)) {
        decode(plan, target, sorted, as_indices);
    } else if (has_lines_across(target)) {
        const size_t strip = strip_length(target);
        for (size_t begin = 0; begin < target.length; begin += strip) {
            const size_t length = gs_min(strip, target.length - begin);
            plan->sorter->transpose(spare, target.rows, sorted + (begin * plan->sorter->key_size),
                                    target.length, target.rows, length);
            decode(plan, gs_transposed(gs_stretch(target, begin, length)), spare, as_indices);
        }
    } else {
        decode(plan, gs_dense_like(target, spare), sorted, as_indices);
        copy_matrix(target, gs_dense_like(target, spare));
    }
}

void gs_write_keys(const gs_plan *plan, gs_matrix target, const char *keys, char *spare) {
    write_sorted(plan, target, keys, spare, false);
}

// Writes the elements of `input` that the words name.
static void gather_values(const gs_plan *plan, gs_matrix target, gs_matrix input, const char *words,
                          char *spare) {
    const bool direct = has_lines(target) && !input.dtype.swapped && !gs_rows_in_place(plan->rows);
    gs_matrix staged = direct ? target : gs_dense_like(target, spare);
    staged.dtype = input.dtype;
    const gs_lines lines = {staged.data, staged.rows, staged.length, staged.stride,
                            input.dtype.size};
    plan->sorter->gather(&lines, &input, words, plan->index_bits);
    if (!direct) {
        copy_matrix(target, staged);
    }
}

// Rewrites the values whose words hold `folded`, a key that stands for several patterns of bits.
static void unfold(const gs_plan *plan, gs_matrix target, gs_matrix input, const char *words,
                   uint64_t folded, char *spare) {
    const size_t size = plan->sorter->key_size;
    const int64_t first = size == 4 ? (int32_t)folded : (int64_t)folded;
    const int64_t last = first | (int64_t)gs_index_mask(plan->index_bits);
    for (size_t row = 0; row < target.rows; row++, words += target.length * size) {
        const size_t begin = gs_count_up_to((gs_run){words, target.length}, size, first - 1);
        const size_t end = gs_count_up_to((gs_run){words, target.length}, size, last);
        gather_values(plan, gs_stretch(gs_one_row(target, row), begin, end - begin),
                      gs_one_row(input, row), words + (begin * size), spare);
    }
}

static void write_values(const gs_plan *plan, gs_matrix target, gs_matrix input, const char *words,
                         char *spare) {
    const bool is_float = input.dtype.kind == GS_FLOAT;
    // Unfolding costs a few searches in each row, and looks up an input that has to be intact.
    const bool can_unfold = input.length >= MIN_UNFOLD_LENGTH && target.data != input.data;
    if (plan->form != GS_WHOLE_WORDS || (is_float && !can_unfold)) {
        gather_values(plan, target, input, words, spare);
        return;
    }
    gs_write_keys(plan, target, words, spare);
    if (is_float) {
        unfold(plan, target, input, words, plan->map.low_zero, spare);
        unfold(plan, target, input, words, plan->map.first_nan, spare);
    }
}

void gs_write_words(const gs_plan *plan, const gs_operands *operands, size_t begin, size_t count,
                    const char *words, char *spare) {
    if (operands->values.data) {
        write_values(plan, gs_stretch(operands->values, begin, count), operands->input, words,
                     spare);
    }
    if (operands->indices.data) {
        write_sorted(plan, gs_stretch(operands->indices, begin, count), words, spare, true);
    }
}
