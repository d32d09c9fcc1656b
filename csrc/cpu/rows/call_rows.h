// The arrays of an operation's call, seen as rows, and blocks of those rows.
#pragma once

#include "cpu/rows/matrix.h"
#include "ops/operation.h"

// Every array has the same rows. One that is absent has null `data`.
typedef struct gs_call_rows {
    gs_rows input; // The values alone, with the rows' number and length, and the cancellation.
    gs_operand mask;
    gs_operand weights;
    gs_operand outputs[GS_MAX_OUTPUTS];
    size_t output_length; // The elements that a row has in each output.
} gs_call_rows;

// Some neighbouring rows.
typedef struct gs_row_block {
    gs_matrix values;
    gs_matrix mask;
    gs_matrix weights;
    gs_matrix outputs[GS_MAX_OUTPUTS];
} gs_row_block;

// The 1-D slices along the call's axis, whatever its offsets. If the operation `reduces`, a row's
// results run along the first axis of each output. Otherwise the outputs have the input's shape.
void gs_rows_of_call(gs_call_rows *rows, const gs_call *call, bool reduces, gs_cancel *cancel);

// Describes one row of a block, for a task that hands it on to code that takes gs_call_rows.
void gs_rows_of_one(gs_call_rows *rows, const gs_row_block *block, size_t row, const gs_team *self);

// Whether neighbouring rows are closer in memory than neighbouring elements, like the columns of a
// table in C order.
static inline bool gs_rows_lie_across(const gs_rows *rows) {
    return gs_magnitude(rows->input.strides[rows->ndim - 1]) <
           gs_magnitude(rows->input.element_stride);
}

// Divides the rows into blocks of about `keys` elements. Rows that lie across are taken in whole
// vectors of neighbours, unless a block would then have more than `most_keys`.
gs_blocks gs_choose_blocks(const gs_rows *rows, size_t keys, size_t most_keys);

void gs_take_block(gs_row_block *block, const gs_call_rows *rows, gs_blocks blocks, size_t number);

// The cancellation for a call that is made from within a task. Such a call takes its own thread for
// the caller's, which alone may poll, so on any other thread it has to run to its end.
static inline gs_cancel *gs_cancel_within(const gs_team *self) {
    return self->worker == 0 ? self->cancel : NULL;
}
