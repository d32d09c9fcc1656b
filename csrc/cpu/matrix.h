// Moves data between the caller's strided arrays and dense buffers, which hold row after row.
// `spare` is as large as the buffer and is overwritten.
#pragma once

#include "cpu/plan.h"
#include "cpu/team.h"

// The same rows in each operand. An output that is not wanted has null `data`.
typedef struct gs_operands {
    gs_matrix input;
    gs_matrix values;
    gs_matrix indices;
} gs_operands;

// The rows must be neighbours along the last of the other axes.
gs_operands gs_operands_at(const gs_rows *rows, size_t first_row, size_t count);

static inline gs_matrix gs_stretch(gs_matrix matrix, size_t begin, size_t length) {
    matrix.data += (ptrdiff_t)begin * matrix.step;
    matrix.length = length;
    return matrix;
}

static inline gs_matrix gs_one_row(gs_matrix matrix, size_t row) {
    matrix.data += (ptrdiff_t)row * matrix.stride;
    matrix.rows = 1;
    return matrix;
}

static inline gs_matrix gs_transposed(gs_matrix m) {
    return (gs_matrix){m.data, m.dtype, m.length, m.rows, m.step, m.stride};
}

// Back to back, in the host's byte order.
gs_matrix gs_dense_like(gs_matrix shape, char *data);

// False if cancelled.
bool gs_copy_row(gs_matrix target, gs_matrix source, const gs_team *team);

// Adds one item to the list, or none if the matrix is absent or scattered.
void gs_lookahead_add_matrix(gs_lookahead *ahead, gs_matrix matrix);

// Folds the keys unless the plan's form is GS_KEYS.
void gs_read_keys(const gs_plan *plan, char *keys, gs_matrix source, char *spare);

// Reads `count` keys from all over one row, in its order.
void gs_read_sample(const gs_plan *plan, char *keys, gs_matrix row, size_t count, char *spare);

void gs_write_keys(const gs_plan *plan, gs_matrix target, const char *keys, char *spare);

// Writes `count` positions of both outputs, from `begin`, given their sorted words.
// The values may replace the input only if they are written all at once.
void gs_write_words(const gs_plan *plan, const gs_operands *operands, size_t begin, size_t count,
                    const char *words, char *spare);
