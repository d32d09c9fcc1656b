// Threads copy long stretches of the values, each with its part of the mask.
#include "ops/replace_masked.h"

#include "cpu/rows/masking.h"
#include "system/pool.h"

enum {
    BYTES_PER_WORKER = 1 << 20,
};

static gs_matrix stretch_of(const gs_array *array, size_t begin, size_t end) {
    const gs_matrix row = {array->data, array->dtype, 1, end, 0, array->strides[0]};
    return gs_stretch(row, begin, end - begin);
}

static void replace_share(void *context, size_t begin, size_t end, const gs_team *self) {
    (void)self;
    const gs_call *call = context;
    const gs_array *replacement = &call->parameters[GS_REPLACEMENT].array;
    gs_replace_masked(stretch_of(&call->inputs[GS_ROW_VALUES], begin, end),
                      stretch_of(&call->inputs[GS_ROW_MASK], begin, end),
                      gs_load_bits(replacement->data, replacement->dtype.size),
                      stretch_of(call->outputs, begin, end).data);
}

gs_status gs_cpu_replace_masked(const gs_job *job) {
    const gs_array *values = &job->call->inputs[GS_ROW_VALUES];
    const size_t length = (size_t)values->shape[0];
    const gs_team team = gs_team_without_scratch(
        gs_workers_for(length, BYTES_PER_WORKER / values->dtype.size), job->cancel);
    const size_t share = gs_team_share(&team, length, 1);
    return gs_team_run(&team, length, share, replace_share, (void *)job->call) ? GS_OK
                                                                               : GS_CANCELLED;
}
