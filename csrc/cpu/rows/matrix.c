// The kernels want adjacent elements. Where those lie along the rows they get them directly, where
// across the rows through a transposition, and otherwise through a scalar copy.
#include "cpu/rows/matrix.h"

#include "common/region.h"
#include "cpu/thresholds.h"

enum {
    STRIP_KEYS = 3072,
    STRIP_ALIGNMENT = 16, // A multiple of every vector's lanes.
};

gs_blocks gs_blocks_of(const gs_rows *rows, int axis, size_t most_rows) {
    const size_t extent = rows->shape[axis];
    const size_t each = gs_min(most_rows, extent);
    return (gs_blocks){axis, each, rows->count / extent * gs_ceil_div(extent, each)};
}

gs_block_place gs_place_of_block(const gs_rows *rows, gs_blocks blocks, size_t number) {
    // Later axes vary faster, so blocks that share cache lines follow one another.
    size_t inner = 1;
    for (int axis = blocks.axis + 1; axis < rows->ndim; axis++) {
        inner *= rows->shape[axis];
    }
    const size_t extent = rows->shape[blocks.axis];
    const size_t along = gs_ceil_div(extent, blocks.rows);
    const size_t first = number / inner % along * blocks.rows;
    const size_t row = (((number / inner / along * extent) + first) * inner) + (number % inner);
    return (gs_block_place){blocks.axis, row, gs_min(blocks.rows, extent - first)};
}

void gs_block_at(gs_operands *block, const gs_rows *rows, gs_blocks blocks, size_t number) {
    const gs_block_place place = gs_place_of_block(rows, blocks, number);
    const gs_operand *named[] = {&rows->indices, &rows->input, &rows->values};
    block->count = 3 + (2 * rows->carried_count);
    for (size_t i = 0; i < block->count; i++) {
        const gs_operand *o = i < 3 ? named[i] : &rows->carried[i - 3];
        block->all[i] = gs_matrix_at(rows, place, o, gs_is_input(i) ? rows->length : rows->keep);
    }
}

void gs_move_to_rows(gs_operands *operands, size_t skipped, size_t count) {
    for (gs_matrix *matrix = operands->all; matrix < operands->all + operands->count; matrix++) {
        *matrix = matrix->data ? gs_one_row(*matrix, skipped) : *matrix;
        matrix->rows = count;
    }
}

gs_matrix gs_dense_like(gs_matrix shape, char *data) {
    shape.data = data;
    shape.dtype.swapped = false;
    shape.element_stride = shape.dtype.size;
    shape.row_stride = (ptrdiff_t)shape.length * shape.element_stride;
    return shape;
}

static bool has_lines(gs_matrix matrix) {
    return matrix.element_stride == matrix.dtype.size && !matrix.dtype.swapped;
}

static bool has_lines_across(gs_matrix matrix) {
    return matrix.rows >= GS_MIN_TRANSPOSED && has_lines(gs_transposed(matrix));
}

static bool is_one_span(gs_matrix matrix) {
    return matrix.row_stride == (ptrdiff_t)matrix.length * matrix.element_stride;
}

static gs_lines lines_of(gs_matrix matrix) {
    if (is_one_span(matrix)) {
        return (gs_lines){matrix.data, 1, matrix.rows * matrix.length, 0, matrix.dtype.size};
    }
    return (gs_lines){matrix.data, matrix.rows, matrix.length, matrix.row_stride,
                      matrix.dtype.size};
}

void gs_copy_matrix(gs_matrix target, gs_matrix source) {
    gs_dtype dtype = target.dtype;
    dtype.swapped = target.dtype.swapped != source.dtype.swapped;
    if (is_one_span(target) && is_one_span(source)) {
        target.length *= target.rows;
        target.rows = 1;
    } else if (target.length < gs_min(target.rows, STRIP_ALIGNMENT)) {
        target = gs_transposed(target);
        source = gs_transposed(source);
    }
    for (ptrdiff_t row = 0; row < (ptrdiff_t)target.rows; row++) {
        const gs_span span = {target.data + (row * target.row_stride), target.element_stride,
                              target.length};
        gs_copy_span(span, source.data + (row * source.row_stride), source.element_stride, dtype);
    }
}

static void copy_share(void *context, size_t begin, size_t end, const gs_team *self) {
    (void)self;
    const gs_matrix *pair = context;
    gs_copy_matrix(gs_stretch(pair[0], begin, end - begin),
                   gs_stretch(pair[1], begin, end - begin));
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

static void encode(const gs_codec *codec, char *keys, gs_matrix source) {
    const gs_lines lines = lines_of(source);
    codec->encoder->encode(keys, &lines, &codec->map, codec->folds);
}

static void read_strip(const gs_codec *codec, char *keys, gs_matrix source, size_t begin,
                       size_t end, char *spare) {
    encode(codec, spare, gs_transposed(gs_stretch(source, begin, end - begin)));
    codec->encoder->transpose(keys + (begin * codec->encoder->key_size), (ptrdiff_t)source.length,
                              spare, (ptrdiff_t)source.rows, end - begin, source.rows, false);
}

void gs_read_keys(const gs_codec *codec, char *keys, gs_matrix source, char *spare) {
    if (has_lines(source)) {
        encode(codec, keys, source);
    } else if (has_lines_across(source)) {
        // The last strip goes first, because its whole-vector stores may run into the start of the
        // next row, which the first strip then overwrites.
        const size_t strip = strip_length(source);
        const size_t last = (source.length - 1) / strip * strip;
        read_strip(codec, keys, source, last, source.length, spare);
        for (size_t begin = 0; begin < last; begin += strip) {
            read_strip(codec, keys, source, begin, begin + strip, spare);
        }
    } else {
        gs_copy_matrix(gs_dense_like(source, spare), source);
        encode(codec, keys, gs_dense_like(source, spare));
    }
}

int64_t gs_read_key(const gs_codec *codec, const gs_matrix *row, size_t index) {
    const gs_key_map *map = &codec->map;
    const unsigned unused = 64 - (8 * (unsigned)codec->encoder->key_size);
    const uint64_t element = gs_load_bits(gs_stretch(*row, index, 1).data, row->dtype.size);
    const uint64_t bits = gs_reorder_bytes(element, row->dtype) << (64 - (8 * row->dtype.size));
    const uint64_t flip = map->flip ^ ((int64_t)bits < 0 ? map->negative_flip : 0);
    int64_t key = (int64_t)((bits ^ (flip << unused)) - (map->bias << unused));
    if (codec->folds) {
        const int64_t first_nan = (int64_t)(map->first_nan << unused);
        key = key == (int64_t)(map->high_zero << unused) ? (int64_t)(map->low_zero << unused) : key;
        key = key < first_nan ? key : first_nan;
    }
    return key >> unused;
}

typedef struct extremes {
    const gs_codec *codec;
    gs_matrix input;
    _Atomic int64_t low;
    _Atomic int64_t inverted_high; // The greatest key is the least inverted one.
} extremes;

static void widen_by_share(void *context, size_t begin, size_t end, const gs_team *self) {
    extremes *job = context;
    gs_range range = gs_empty_range();
    for (; begin < end; begin += GS_L1_KEYS) {
        const size_t length = gs_min(end - begin, GS_L1_KEYS);
        gs_read_keys(job->codec, self->keys, gs_stretch(job->input, begin, length), self->spare);
        job->codec->encoder->widen_range(&range, self->keys, length);
    }
    gs_lower_to(&job->low, range.low);
    gs_lower_to(&job->inverted_high, ~range.high);
}

gs_range gs_range_of_row(const gs_codec *codec, gs_matrix row, const gs_team *team) {
    extremes job = {codec, row, INT64_MAX, INT64_MAX};
    gs_team_run(team, row.length, 4 * (size_t)GS_CHUNK, widen_by_share, &job);
    return (gs_range){atomic_load(&job.low), ~atomic_load(&job.inverted_high)};
}

gs_packing gs_read_words(const gs_codec *codec, char *words, gs_matrix source, char *spare) {
    char *keys = spare;
    gs_read_keys(codec, keys, source, words);
    const gs_packing packing = gs_packing_of_keys(codec, keys, source.rows * source.length);
    codec->encoder->pack(words, keys, source.rows, source.length, 0, &packing);
    return packing;
}

void gs_read_items(const gs_codec *codec, char *items, gs_matrix row, size_t begin, size_t count,
                   const gs_packing *packing, const gs_team *self) {
    if (codec->form == GS_KEYS) {
        gs_read_keys(codec, items, gs_stretch(row, begin, count), self->spare);
        return;
    }
    for (size_t done = 0; done < count; done += GS_L1_KEYS) {
        const size_t length = gs_min(count - done, GS_L1_KEYS);
        gs_read_keys(codec, self->keys, gs_stretch(row, begin + done, length), self->spare);
        codec->encoder->pack(items + (done * packing->word_size), self->keys, 1, length,
                             begin + done, packing);
    }
}

static void decode(const gs_codec *codec, gs_matrix target, const char *sorted, bool as_indices) {
    const gs_lines lines = lines_of(target);
    if (as_indices) {
        codec->sorter->unpack_indices(&lines, sorted, codec->index_bits, codec->first_index);
    } else {
        codec->sorter->decode(&lines, sorted, &codec->map);
    }
}

static void write_decoded(const gs_codec *codec, gs_matrix target, const char *sorted, char *spare,
                          bool as_indices) {
    if (has_lines(target)) {
        decode(codec, target, sorted, as_indices);
    } else if (has_lines_across(target)) {
        const size_t strip = strip_length(target);
        for (size_t begin = 0; begin < target.length; begin += strip) {
            const size_t length = gs_min(strip, target.length - begin);
            codec->sorter->transpose(spare, (ptrdiff_t)target.rows,
                                     sorted + (begin * codec->sorter->key_size),
                                     (ptrdiff_t)target.length, target.rows, length, false);
            decode(codec, gs_transposed(gs_stretch(target, begin, length)), spare, as_indices);
        }
    } else {
        decode(codec, gs_dense_like(target, spare), sorted, as_indices);
        gs_copy_matrix(target, gs_dense_like(target, spare));
    }
}

void gs_write_keys(const gs_codec *codec, gs_matrix target, const char *keys, char *spare) {
    write_decoded(codec, target, keys, spare, false);
}

// Writes the elements of `input` that the words name.
static void gather_values(const gs_codec *codec, gs_matrix target, gs_matrix input,
                          const char *words, char *spare, bool is_in_place) {
    const bool direct = has_lines(target) && !input.dtype.swapped && !is_in_place;
    gs_matrix staged = direct ? target : gs_dense_like(target, spare);
    staged.dtype = input.dtype;
    const gs_lines lines = {staged.data, staged.rows, staged.length, staged.row_stride,
                            input.dtype.size};
    codec->sorter->gather(&lines, &input, words, codec->index_bits);
    if (!direct) {
        gs_copy_matrix(target, staged);
    }
}

// Folding gave both zeros one key, and all NaNs another, so decoding cannot restore their bits.
// This finds the words that hold the key `folded`, and fetches their elements from the input.
static void unfold(const gs_codec *codec, gs_matrix target, gs_matrix input, const char *words,
                   uint64_t folded, char *spare) {
    const size_t size = codec->sorter->key_size;
    const int64_t first = size == 4 ? (int32_t)folded : (int64_t)folded;
    const int64_t last = first | (int64_t)gs_index_mask(codec->index_bits);
    for (size_t row = 0; row < target.rows; row++, words += target.length * size) {
        const size_t begin = gs_count_up_to((gs_run){words, target.length}, size, first - 1);
        const size_t end = gs_count_up_to((gs_run){words, target.length}, size, last);
        gather_values(codec, gs_stretch(gs_one_row(target, row), begin, end - begin),
                      gs_one_row(input, row), words + (begin * size), spare, false);
    }
}

static void write_values(const gs_codec *codec, gs_matrix target, gs_matrix input,
                         const char *words, char *spare) {
    const bool is_float = gs_is_float(input.dtype);
    // Decoding values from whole words is faster than gathering them. But floats must then be
    // unfolded, which takes a search of each row and an input that is still intact.
    const bool can_unfold = codec->sorter->key_size == 8 && input.length > GS_MAX_SHORT_ROW &&
                            target.data != input.data;
    if (codec->form != GS_WHOLE_WORDS || (is_float && !can_unfold)) {
        gather_values(codec, target, input, words, spare, target.data == input.data);
        return;
    }
    gs_write_keys(codec, target, words, spare);
    if (is_float) {
        unfold(codec, target, input, words, codec->map.low_zero, spare);
        unfold(codec, target, input, words, codec->map.first_nan, spare);
    }
}

void gs_write_sorted(const gs_codec *codec, const gs_operands *operands, size_t begin, size_t count,
                     const char *items, char *spare) {
    if (codec->form == GS_KEYS) {
        gs_write_keys(codec, gs_stretch(operands->values, begin, count), items, spare);
        return;
    }
    if (operands->values.data) {
        write_values(codec, gs_stretch(operands->values, begin, count), operands->input, items,
                     spare);
    }
    if (operands->indices.data) {
        write_decoded(codec, gs_stretch(operands->indices, begin, count), items, spare, true);
    }
    for (size_t i = 3; i < operands->count; i += 2) {
        gather_values(codec, gs_stretch(operands->all[i + 1], begin, count), operands->all[i],
                      items, spare, false);
    }
}
