// Runs the last step of a resident sort.
#include "vulkan/ops/resident.h"

#include "common/keys.h"

gs_key_target gs_ascending_keys(gs_dtype dtype, uint64_t *last_present) {
    const gs_key_map map = gs_key_map_for(dtype, false, 8);
    *last_present = map.first_nan - (gs_is_float(dtype) || dtype.kind == GS_TIME);
    return (gs_key_target){
        .flip = map.flip, .bias = map.bias, .flags = gs_is_float(dtype) ? GS_FLOAT_KEYS : 0};
}

gs_status gs_sort_for_step(gs_running_step *step, gs_sorted_rows *sorted) {
    const gs_call *call = step->job->call;
    const gs_array *input = call->inputs;
    const gs_array *offsets = &call->offsets;
    const gs_gpu *gpu = step->running.gpu;
    GS_TRY(gs_buffer_acquire(gpu->device, gs_size_of(input) * input->dtype.size, &step->values));
    gs_request sort = {.input = *input, .axis = call->axis, .offsets = *offsets, .values = *input};
    sort.order.descending = step->descending;
    sort.values.buffer = step->values;
    sort.indices =
        (gs_array){NULL, step->indices, {GS_SIGNED, 4, false}, input->ndim, input->shape, NULL};

    const gs_block block = gs_block_along(input, call->axis);
    *sorted = (gs_sorted_rows){
        .values = step->values->address,
        .offsets = offsets->buffer ? offsets->buffer->address : 0,
        .element_size = input->dtype.size,
        .offset_size = offsets->dtype.size,
        .rows = offsets->buffer ? gs_size_of(offsets) - 1 : block.outer * block.inner,
        .row_length = block.length,
        .inner = block.inner,
    };
    return gs_resident_sort(gpu, &sort, step->running.cancel);
}

static gs_status finish(gs_running_step *step) {
    size_t *wanted = step->job->call->report;
    if (!wanted || !step->table) {
        return gs_stream_submit(step->running.stream);
    }
    uint32_t tally = 0;
    GS_TRY(gs_runner_read(&step->running, step->table, &tally, sizeof tally));
    *wanted = tally;
    return GS_OK;
}

gs_status gs_run_step(const gs_job *job, gs_status (*record)(gs_running_step *step)) {
    gs_running_step step = {.job = job};
    gs_status status = gs_runner_open(job->gpu, job->cancel, NULL, &step.running);
    status = status ? status : record(&step);
    status = status ? status : finish(&step);
    const gs_status finished = gs_runner_finish(&step.running, status);
    gs_buffer_release(step.values);
    gs_buffer_release(step.indices);
    gs_buffer_release(step.upload);
    return status ? status : finished;
}
