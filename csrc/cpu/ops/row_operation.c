// Routes a last step.
#include "cpu/ops/row_operation.h"

#include <stdlib.h>

bool gs_job_check(gs_job *job, gs_status status) {
    gs_status none = GS_OK;
    if (status != GS_OK) {
        atomic_compare_exchange_strong(&job->status, &none, status);
    }
    return status == GS_OK;
}

gs_blocks gs_neighbours(const gs_rows *rows, size_t keys, size_t most_keys) {
    size_t wanted = gs_ceil_div(keys, rows->length);
    int axis = rows->ndim - 1;
    if (wanted > GS_MAX_LANES ||
        (gs_rows_lie_across(rows) && rows->length <= most_keys / GS_MAX_LANES)) {
        wanted = gs_round_up(wanted, GS_MAX_LANES);
    }
    // Too few neighbours make many small blocks.
    const size_t enough = gs_min(wanted, gs_max(GS_MIN_NEIGHBOURS, keys / rows->length / 64));
    for (int other = axis; other-- > 0 && rows->shape[axis] < enough;) {
        axis = rows->shape[other] > rows->shape[axis] ? other : axis;
    }
    return gs_blocks_of(rows, axis, wanted);
}

void gs_take_block(gs_step_rows *block, const gs_rows *rows, gs_blocks blocks, size_t number) {
    gs_operands operands;
    gs_block_at(&operands, rows, blocks, number);
    *block = (gs_step_rows){operands.input, operands.indices, operands.values};
    block->mask.length = block->input.length;
}

static gs_operand operand_of(gs_matrix matrix, size_t row) {
    return (gs_operand){matrix.data ? gs_one_row(matrix, row).data : NULL,
                        matrix.dtype,
                        matrix.element_stride,
                        {0}};
}

void gs_rows_of_one(gs_rows *rows, const gs_step_rows *block, size_t row, const gs_team *self) {
    *rows = (gs_rows){
        .count = 1,
        .length = block->input.length,
        .keep = block->result.length,
        .ndim = 1,
        .shape = {1},
        .input = operand_of(block->input, row),
        .values = operand_of(block->result, row),
        .indices = operand_of(block->mask, row),
        .cancel = gs_cancel_within(self),
    };
}

void gs_serve_rows(gs_job *job, const gs_rows *rows) {
    if (!job->sorter && job->probabilities && gs_selecting_pays(rows)) {
        gs_select_quantiles(job, rows);
    } else if (job->sorter || !job->answer || !gs_serve_by_groups(job, rows)) {
        gs_sort_slabs(job, rows);
    }
}

static void serve_equal_rows(gs_job *job, gs_cancel *cancel) {
    gs_request request = *job->request;
    const gs_array *result = &request.step.result;
    // The axis of any probabilities takes the place of the sorted one.
    const int moved = job->probabilities ? request.axis : 0;
    ptrdiff_t shape[GS_MAX_DIMS];
    ptrdiff_t strides[GS_MAX_DIMS];
    for (int axis = 0; axis < result->ndim; axis++) {
        const int own = axis == moved ? 0 : axis + (axis < moved);
        shape[axis] = result->shape[own];
        strides[axis] = result->strides[own];
    }
    request.values = (gs_array){result->data, NULL, result->dtype, result->ndim, shape, strides};
    request.indices = request.step.quantiles.mask;
    gs_rows rows;
    gs_rows_from_request(&rows, &request, cancel);
    gs_serve_rows(job, &rows);
}

gs_status gs_host_last_step(const gs_request *request, const gs_sorter *sorter, gs_cancel *cancel) {
    const gs_last_step *step = &request->step;
    gs_job job = {.request = request, .sorter = sorter};
    gs_probability *probabilities = NULL;
    if (step->kind == GS_RANKS) {
        job.finish = gs_write_ranks;
        job.needs_indices = true;
        job.answer = step->ranks.method == GS_ORDINAL_RANK ? NULL : gs_rank_of_group;
    } else if (step->kind == GS_DISTINCT) {
        job.finish = gs_write_distinct;
        job.needs_indices = step->distinct.firsts || step->distinct.inverse;
        job.answer = job.needs_indices ? gs_number_of_group : NULL;
    } else {
        job.finish = gs_write_quantiles;
        job.recipe = gs_recipe_for(request);
        job.probabilities = probabilities =
            malloc(gs_quantile_count(request) * sizeof *probabilities);
        if (!probabilities) {
            return gs_fail(GS_OUT_OF_MEMORY, "unable to allocate memory for the probabilities");
        }
        gs_list_probabilities(probabilities, request);
    }
    (request->offsets.data ? gs_sort_ragged_slabs : serve_equal_rows)(&job, cancel);
    free(probabilities);
    if (request->step.tally) {
        *request->step.tally = job.tally;
    }
    // A helper's message stays with its thread.
    return job.status == GS_OUT_OF_MEMORY && !sorter
               ? gs_fail(GS_OUT_OF_MEMORY, "unable to allocate scratch memory")
               : job.status;
}
