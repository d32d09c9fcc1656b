#include "vulkan/ops/resident.h"

#include "common/keys.h"
#include "vulkan/ops/ragged_sort.h"
#include "vulkan/sort/equal_rows.h"

gs_status gs_run_resident(const gs_job *job, gs_record_function *record) {
    gs_runner runner;
    const gs_status opened = gs_runner_open(job->gpu, job->cancel, job->call->profile, &runner);
    return gs_runner_finish(&runner, opened ? opened : record(job, &runner));
}

gs_status gs_read_report(const gs_job *job, const gs_runner *runner, const gs_buffer *buffer) {
    uint32_t report = 0;
    GS_TRY(job->call->report ? gs_runner_read(runner, buffer, &report, sizeof report) : GS_OK);
    gs_report(job, report);
    return GS_OK;
}

gs_status gs_record_row_sort(const gs_job *job, gs_runner *runner, bool descending,
                             gs_buffer *values, gs_buffer *indices) {
    const gs_call *call = job->call;
    const gs_array *input = call->inputs;
    const gs_request sort = {
        .input = *input,
        .axis = call->axis,
        .order.descending = descending,
        .offsets = call->offsets,
        .values = {NULL, values, input->dtype, input->ndim, input->shape, NULL},
        .indices = {NULL, indices, {GS_SIGNED, 4, false}, input->ndim, input->shape, NULL},
    };
    return sort.offsets.buffer ? gs_record_ragged_sort(runner, &sort)
                               : gs_record_sort(runner, &sort);
}

gs_status gs_record_sorted_rows(const gs_job *job, gs_runner *runner, bool descending,
                                gs_buffer *indices, gs_sorted_rows *sorted) {
    const gs_array *input = job->call->inputs;
    const gs_array *offsets = &job->call->offsets;
    const gs_block block = gs_block_along(input, job->call->axis);
    gs_buffer *values = NULL;
    GS_TRY(gs_runner_scratch(runner, gs_size_of(input) * input->dtype.size, &values));
    *sorted = (gs_sorted_rows){
        .values = values->address,
        .offsets = offsets->buffer ? offsets->buffer->address : 0,
        .element_size = input->dtype.size,
        .offset_size = offsets->dtype.size,
        .rows = offsets->buffer ? gs_size_of(offsets) - 1 : block.outer * block.inner,
        .row_length = block.length,
        .inner = block.inner,
    };
    return gs_record_row_sort(job, runner, descending, values, indices);
}

gs_key_target gs_ascending_keys(gs_dtype dtype, uint64_t *last_present) {
    const gs_key_map map = gs_key_map_for(dtype, false, 8);
    *last_present = map.first_nan - (gs_is_float(dtype) || dtype.kind == GS_TIME);
    return (gs_key_target){
        .flip = map.flip, .bias = map.bias, .flags = gs_is_float(dtype) ? GS_FLOAT_KEYS : 0};
}
