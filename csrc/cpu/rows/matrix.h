// Moves data between the caller's strided arrays and dense buffers, which hold row after row.
// `spare` is as large as the buffer and is overwritten.
#pragma once

#include "cpu/rows/codec.h"
#include "cpu/rows/team.h"

enum {
    GS_MAX_OPERANDS = 3 + (2 * GS_MAX_CARRIED)
};

// The same rows in each operand. An output that is not wanted has null `data`.
typedef struct gs_operands {
    size_t count;
    union {
        struct {
            gs_matrix indices;
            gs_matrix input;
            gs_matrix values;
        };
        gs_matrix all[GS_MAX_OPERANDS]; // Those three, then each carried input and its output.
    };
} gs_operands;

static inline bool gs_is_input(size_t operand) {
    return operand % 2 == 1;
}

static inline bool gs_is_in_place(const gs_operands *operands) {
    return operands->values.data == operands->input.data;
}

// All the rows, in blocks of neighbours along one of the other axes.
typedef struct gs_blocks {
    int axis;
    size_t rows; // In each, but for the last along the axis.
    size_t count;
} gs_blocks;

gs_blocks gs_blocks_of(const gs_rows *rows, int axis, size_t most_rows);

// Where a block lies among the rows.
typedef struct gs_block_place {
    int axis;
    size_t first_row;
    size_t rows;
} gs_block_place;

gs_block_place gs_place_of_block(const gs_rows *rows, gs_blocks blocks, size_t number);

// A block's rows in one operand, where each has `length` elements.
static inline gs_matrix gs_matrix_at(const gs_rows *rows, gs_block_place place,
                                     const gs_operand *operand, size_t length) {
    char *data = operand->data ? operand->data + gs_offset_of(rows->ndim, rows->shape,
                                                              operand->strides, place.first_row)
                               : NULL;
    return (gs_matrix){data,
                       operand->dtype,
                       place.rows,
                       length,
                       operand->strides[place.axis],
                       operand->element_stride};
}

void gs_block_at(gs_operands *block, const gs_rows *rows, gs_blocks blocks, size_t number);

// Makes the operands `count` rows, from the one that comes `skipped` after their first.
void gs_move_to_rows(gs_operands *operands, size_t skipped, size_t count);

// Whether the rows lie side by side, like the columns of a C-ordered matrix: the next row is nearer
// in memory than the next element of the same row.
static inline bool gs_lies_across(gs_matrix matrix) {
    return matrix.rows > 1 && gs_magnitude(matrix.row_stride) < gs_magnitude(matrix.element_stride);
}

// Positions `begin` to `begin + length` of every row.
static inline gs_matrix gs_stretch(gs_matrix matrix, size_t begin, size_t length) {
    matrix.data += (ptrdiff_t)begin * matrix.element_stride;
    matrix.length = length;
    return matrix;
}

static inline gs_matrix gs_one_row(gs_matrix matrix, size_t row) {
    matrix.data += (ptrdiff_t)row * matrix.row_stride;
    matrix.rows = 1;
    return matrix;
}

static inline gs_matrix gs_transposed(gs_matrix m) {
    return (gs_matrix){m.data, m.dtype, m.length, m.rows, m.element_stride, m.row_stride};
}

// A matrix of the same shape and dtype at `data`, with no gaps and in the host's byte order.
gs_matrix gs_dense_like(gs_matrix shape, char *data);

void gs_copy_matrix(gs_matrix target, gs_matrix source);
bool gs_copy_row(gs_matrix target, gs_matrix source, const gs_team *team); // False if cancelled.

// Lists the matrix for prefetching, unless it is absent or has no adjacent elements.
void gs_lookahead_add_matrix(gs_lookahead *ahead, gs_matrix matrix);

void gs_read_keys(const gs_codec *codec, char *keys, gs_matrix source, char *spare);
gs_packing gs_read_words(const gs_codec *codec, char *words, gs_matrix source, char *spare);
int64_t gs_read_key(const gs_codec *codec, const gs_matrix *row, size_t index);

// The least and the greatest key. The team's buffers hold at least GS_L1_KEYS keys.
gs_range gs_range_of_row(const gs_codec *codec, gs_matrix row, const gs_team *team);

// The key at a position among keys, or that of the element of `row` that a word there names.
static inline int64_t gs_key_of_item(const gs_codec *codec, const gs_matrix *row, const char *items,
                                     size_t position) {
    const int64_t item = gs_key_at(items, codec->sorter->key_size, position);
    return codec->form == GS_KEYS
               ? item
               : gs_read_key(codec, row, (uint64_t)item & gs_index_mask(codec->index_bits));
}

// Reads `count` keys or words of one row, from `begin`. Overwrites the start of both buffers.
void gs_read_items(const gs_codec *codec, char *items, gs_matrix row, size_t begin, size_t count,
                   const gs_packing *packing, const gs_team *self);

void gs_write_keys(const gs_codec *codec, gs_matrix target, const char *keys, char *spare);

// Every route ends here. Writes `count` positions of each output, from `begin`, given their sorted
// keys or words. Words refer to the input, so a sort in place must write all of a row's words in
// one call.
void gs_write_sorted(const gs_codec *codec, const gs_operands *operands, size_t begin, size_t count,
                     const char *items, char *spare);
