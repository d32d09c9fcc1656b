// Divides a call into sets of equal rows or of ragged rows, and routes each set.
#include "cpu/ops/row_operation.h"

#include "system/pool.h"

bool gs_note_status(gs_row_operation *operation, gs_status status) {
    gs_status none = GS_OK;
    if (status != GS_OK) {
        atomic_compare_exchange_strong(&operation->status, &none, status);
    }
    return status == GS_OK;
}

typedef struct row_reading {
    gs_row_operation *operation;
    const gs_sorted_block *block;
    gs_row_reader *read;
} row_reading;

static void read_share(void *context, size_t begin, size_t end, const gs_team *self) {
    const row_reading *reading = context;
    reading->read(reading->operation, reading->block, begin, end, self);
}

void gs_read_rows(gs_row_operation *operation, const gs_sorted_block *block, const gs_team *team,
                  gs_row_reader *read) {
    const size_t mean_length = gs_ceil_div(block->values.rows * block->values.length, block->rows);
    if (mean_length >= GS_MIN_SHARE) {
        read(operation, block, 0, block->rows, team);
    } else {
        gs_team_run(team, block->rows, gs_team_share(team, block->rows, mean_length + 1),
                    read_share, &(row_reading){operation, block, read});
    }
}

void gs_serve_equal_rows(gs_row_operation *operation, const gs_call_rows *rows) {
    const bool may_take_shortcut = operation->try_shortcut && !operation->job->gpu;
    if (!may_take_shortcut || !operation->try_shortcut(operation, rows)) {
        gs_sort_and_read(operation, rows);
    }
}

// Offsets cut every slice along the axis in the same places. So the work can be divided in two
// ways: each slice is a set of ragged rows, and the same segment of all slices is a set of equal
// rows.
typedef struct segmented_call {
    gs_row_operation *operation;
    const gs_call_rows *slices;
    const ptrdiff_t *offsets;
} segmented_call;

// In an output of a reduction, the bytes from one segment's results to the next one's.
static ptrdiff_t segment_stride(const gs_row_operation *operation, size_t output) {
    const gs_call *call = operation->job->call;
    return call->outputs[output].data ? call->outputs[output].strides[call->axis + 1] : 0;
}

static void serve_slices(void *context, size_t begin, size_t end, const gs_team *self) {
    const segmented_call *call = context;
    const gs_rows *input = &call->slices->input;
    for (size_t number = begin; number < end && call->operation->status == GS_OK; number++) {
        gs_row_block slice;
        gs_take_block(&slice, call->slices, gs_blocks_of(input, input->ndim - 1, 1), number);
        for (size_t i = 0; call->operation->reduces && i < GS_MAX_OUTPUTS; i++) {
            slice.outputs[i].row_stride = segment_stride(call->operation, i);
        }
        gs_serve_ragged_rows(call->operation, &slice, gs_cancel_within(self));
    }
}

static void serve_segments(void *context, size_t begin, size_t end, const gs_team *self) {
    const segmented_call *call = context;
    const gs_call_rows *slices = call->slices;
    gs_row_operation *operation = call->operation;
    gs_call_rows rows = *slices;
    rows.input.cancel = gs_cancel_within(self);
    for (size_t segment = begin; segment < end && operation->status == GS_OK; segment++) {
        const ptrdiff_t start = call->offsets[segment];
        rows.input.length = (size_t)(call->offsets[segment + 1] - start);
        rows.input.input.data = gs_element_of(&slices->input.input, start);
        rows.mask.data = gs_element_of(&slices->mask, start);
        rows.weights.data = gs_element_of(&slices->weights, start);
        rows.output_length = operation->reduces ? slices->output_length : rows.input.length;
        for (size_t i = 0; i < GS_MAX_OUTPUTS; i++) {
            const gs_operand *output = &slices->outputs[i];
            rows.outputs[i].data =
                operation->reduces && output->data
                    ? output->data + ((ptrdiff_t)segment * segment_stride(operation, i))
                    : gs_element_of(output, start);
        }
        if (rows.output_length != 0) {
            gs_serve_equal_rows(operation, &rows);
        }
    }
}

static void serve_with_offsets(gs_row_operation *operation, const gs_call_rows *slices) {
    const gs_job *job = operation->job;
    const size_t segments = (size_t)job->call->offsets.shape[0] - 1;
    const size_t keys = slices->input.count * slices->input.length;
    // Equal rows are the faster kind, as long as a set is large enough to repay its start.
    const bool by_segment = slices->input.count > 1 && (slices->input.count >= segments ||
                                                        keys / segments >= GS_MIN_SEGMENT_KEYS);
    const size_t sets = by_segment ? segments : slices->input.count;
    const size_t keys_per_set = gs_ceil_div(keys, sets);
    // Each thread takes whole sets if there are many small ones. Otherwise threads share each set.
    const unsigned threads = gs_workers_for(keys, GS_MIN_SHARE);
    const bool deals_sets =
        !job->gpu && sets >= 4 * (size_t)threads && keys_per_set <= GS_MAX_OWN_SORTED_BLOCK;
    const gs_team team = gs_team_without_scratch(deals_sets ? threads : 1, job->cancel);
    segmented_call call = {operation, slices, (const ptrdiff_t *)job->call->offsets.data};
    if (!gs_team_run(&team, sets, gs_team_share(&team, sets, keys_per_set),
                     by_segment ? serve_segments : serve_slices, &call)) {
        gs_note_status(operation, GS_CANCELLED);
    }
}

gs_status gs_run_on_rows(const gs_job *job, gs_row_operation *operation) {
    operation->job = job;
    gs_call_rows rows;
    gs_rows_of_call(&rows, job->call, operation->reduces, job->cancel);
    (job->call->offsets.data ? serve_with_offsets : gs_serve_equal_rows)(operation, &rows);
    gs_report(job, operation->report);
    // An error's message belongs to the thread that failed, which may have been one of the pool's.
    return operation->status == GS_OUT_OF_MEMORY && !job->gpu
               ? gs_fail(GS_OUT_OF_MEMORY, "unable to allocate scratch memory")
               : operation->status;
}
