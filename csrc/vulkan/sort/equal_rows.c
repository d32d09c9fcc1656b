// Chooses between the merge sort and the sample sort, and runs the one chosen.
#include "vulkan/sort/equal_rows.h"

#include "vulkan/sort/segments.h"
#include "vulkan/sort/transpose.h"

static gs_status record_merge_sort(gs_runner *runner, const gs_request *request) {
    gs_planned_dispatch dispatches[GS_MAX_DISPATCHES];
    gs_plan plan = {.dispatches = dispatches};
    gs_plan_merge_sort(&plan, runner->gpu, request);
    return gs_record_plan(runner, request, &plan);
}

static gs_status record_sample_sort(gs_runner *runner, const gs_request *request) {
    gs_planned_dispatch dispatches[GS_MAX_DISPATCHES];
    gs_plan plan = {.dispatches = dispatches};
    gs_planned_dispatch collecting;
    gs_oversize_buckets oversize = {.collecting.dispatches = &collecting};
    gs_plan_sample_sort(&plan, runner->gpu, request, &oversize);
    GS_TRY(gs_record_plan(runner, request, &plan));
    uint32_t has_oversize = 0;
    GS_TRY(gs_runner_read(runner, runner->scratch[GS_TABLES], &has_oversize, sizeof has_oversize));
    if (!has_oversize) {
        return GS_OK;
    }
    GS_TRY(gs_record_plan(runner, request, &oversize.collecting));
    return gs_sort_segments(runner, request, oversize.segments, gs_plan_segments);
}

// Rows of another axis

static size_t bytes_of(const gs_array *array) {
    return gs_size_of(array) * array->dtype.size;
}

// The outputs are idle until the end, so the transposed input lies in one of them if it can.
static gs_buffer *idle_output(const gs_request *request) {
    const gs_buffer *input = request->input.buffer;
    gs_buffer *output = gs_output_of(request)->buffer;
    return output != input && output->size >= bytes_of(&request->input) ? output : NULL;
}

static size_t bytes_for_transposing(const gs_request *request) {
    const size_t input = bytes_of(&request->input);
    return (idle_output(request) ? 0 : input) + (request->values.buffer ? input : 0) +
           (request->indices.buffer ? gs_size_of(&request->input) * sizeof(uint32_t) : 0);
}

// Does nothing if the target is absent.
static gs_status record_transpose(gs_runner *runner, gs_block block, const gs_array *source,
                                  const gs_array *target) {
    if (!target->buffer) {
        return GS_OK;
    }
    gs_transpose_constants constants;
    const gs_dispatch dispatch =
        gs_transposing(runner->gpu, block, source->dtype.size, target->dtype.size, &constants);
    constants.source = source->buffer->address;
    constants.target = target->buffer->address;
    return gs_runner_dispatch(runner, &dispatch);
}

static gs_status record_transposed_sample_sort(gs_runner *runner, const gs_request *request) {
    const gs_block block = gs_block_along(&request->input, request->axis);
    const ptrdiff_t shape[] = {(ptrdiff_t)(block.outer * block.inner), (ptrdiff_t)block.length};
    gs_request rows = {
        .input = {NULL, idle_output(request), request->input.dtype, 2, shape, NULL},
        .axis = 1,
        .order = request->order,
        .values = {NULL, NULL, request->input.dtype, 2, shape, NULL},
        .indices = {NULL, NULL, {GS_SIGNED, 4, false}, 2, shape, NULL},
    };
    if (!rows.input.buffer) {
        GS_TRY(gs_runner_scratch(runner, bytes_of(&rows.input), &rows.input.buffer));
    }
    if (request->values.buffer) {
        GS_TRY(gs_runner_scratch(runner, bytes_of(&rows.values), &rows.values.buffer));
    }
    if (request->indices.buffer) {
        GS_TRY(gs_runner_scratch(runner, bytes_of(&rows.indices), &rows.indices.buffer));
    }
    GS_TRY(record_transpose(runner, block, &request->input, &rows.input));
    GS_TRY(record_sample_sort(runner, &rows));

    const gs_block sorted = {block.outer, block.inner, block.length};
    GS_TRY(record_transpose(runner, sorted, &rows.indices, &request->indices));
    // Stopping halfway through writing over the input would lose values.
    if (request->values.buffer == request->input.buffer) {
        runner->cancel = NULL;
    }
    return record_transpose(runner, sorted, &rows.values, &request->values);
}

gs_status gs_record_sort(gs_runner *runner, const gs_request *request) {
    const bool is_contiguous = gs_block_along(&request->input, request->axis).inner == 1;
    const size_t other_bytes = is_contiguous ? 0 : bytes_for_transposing(request);
    if (!gs_sample_sort_pays(runner->gpu, request, other_bytes)) {
        return record_merge_sort(runner, request);
    }
    return is_contiguous ? record_sample_sort(runner, request)
                         : record_transposed_sample_sort(runner, request);
}
