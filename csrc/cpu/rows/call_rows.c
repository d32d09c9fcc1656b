#include "cpu/rows/call_rows.h"

// Sets the strides that a reduced output would have if its first axis stood in the place of the
// call's axis. With offsets, the output has an axis of its own there, which is left out.
static void move_first_axis(ptrdiff_t *strides, const gs_array *output, const gs_call *call) {
    for (int axis = 0; axis < call->inputs->ndim; axis++) {
        const bool is_shifted = axis < call->axis || gs_is_present(&call->offsets);
        strides[axis] = output->strides[axis == call->axis ? 0 : axis + is_shifted];
    }
}

void gs_rows_of_call(gs_call_rows *rows, const gs_call *call, bool reduces, gs_cancel *cancel) {
    gs_operand_source sources[3 + GS_MAX_OUTPUTS] = {
        {&rows->input.input, &call->inputs[GS_ROW_VALUES]},
        {&rows->mask, &call->inputs[GS_ROW_MASK]},
        {&rows->weights, &call->inputs[GS_ROW_WEIGHTS]},
    };
    gs_array outputs[GS_MAX_OUTPUTS];
    ptrdiff_t strides[GS_MAX_OUTPUTS][GS_MAX_DIMS];
    for (size_t i = 0; i < GS_MAX_OUTPUTS; i++) {
        outputs[i] = call->outputs[i];
        if (reduces && outputs[i].data) {
            move_first_axis(strides[i], &call->outputs[i], call);
            outputs[i].strides = strides[i];
        }
        sources[3 + i] = (gs_operand_source){&rows->outputs[i], &outputs[i]};
    }
    gs_find_rows(&rows->input, sources, sizeof sources / sizeof *sources, call->axis);
    rows->input.cancel = cancel;
    rows->output_length = reduces ? (size_t)call->outputs->shape[0] : rows->input.length;
}

static void describe_row(gs_operand *operand, gs_matrix matrix, size_t row) {
    operand->data = matrix.data ? gs_one_row(matrix, row).data : NULL;
    operand->dtype = matrix.dtype;
    operand->element_stride = matrix.element_stride;
    operand->strides[0] = 0;
}

void gs_rows_of_one(gs_call_rows *rows, const gs_row_block *block, size_t row,
                    const gs_team *self) {
    rows->input.count = 1;
    rows->input.length = block->values.length;
    rows->input.ndim = 1;
    rows->input.shape[0] = 1;
    rows->input.cancel = gs_cancel_within(self);
    rows->output_length = block->outputs->length;
    describe_row(&rows->input.input, block->values, row);
    describe_row(&rows->mask, block->mask, row);
    describe_row(&rows->weights, block->weights, row);
    for (size_t i = 0; i < GS_MAX_OUTPUTS; i++) {
        describe_row(&rows->outputs[i], block->outputs[i], row);
    }
}

gs_blocks gs_choose_blocks(const gs_rows *rows, size_t keys, size_t most_keys) {
    const size_t length = gs_max(rows->length, 1);
    size_t wanted = gs_ceil_div(keys, length);
    if (wanted > GS_MAX_LANES || (gs_rows_lie_across(rows) && length <= most_keys / GS_MAX_LANES)) {
        wanted = gs_round_up(wanted, GS_MAX_LANES);
    }
    // A block runs along the innermost axis, where rows are closest in memory. If that axis is so
    // short that the blocks would be tiny, it runs along a longer one.
    const size_t enough = gs_min(wanted, gs_max(GS_MIN_NEIGHBOURS, keys / length / 64));
    int axis = rows->ndim - 1;
    for (int other = axis; other-- > 0 && rows->shape[axis] < enough;) {
        axis = rows->shape[other] > rows->shape[axis] ? other : axis;
    }
    return gs_blocks_of(rows, axis, wanted);
}

void gs_take_block(gs_row_block *block, const gs_call_rows *rows, gs_blocks blocks, size_t number) {
    const gs_rows *input = &rows->input;
    const gs_block_place place = gs_place_of_block(input, blocks, number);
    block->values = gs_matrix_at(input, place, &input->input, input->length);
    block->mask = gs_matrix_at(input, place, &rows->mask, input->length);
    block->weights = gs_matrix_at(input, place, &rows->weights, input->length);
    for (size_t i = 0; i < GS_MAX_OUTPUTS; i++) {
        block->outputs[i] = gs_matrix_at(input, place, &rows->outputs[i], rows->output_length);
    }
}
