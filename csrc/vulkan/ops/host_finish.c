// Has the CPU take the last step of a resident sort.
#include "common/elements.h"
#include "vulkan/ops/resident.h"

// A resident array's copy in C order.
typedef struct twin {
    gs_array array;
    ptrdiff_t strides[GS_MAX_DIMS];
} twin;

// With room for elements of `size`.
static gs_status make_twin(twin *t, const gs_array *resident, size_t size) {
    t->array = (gs_array){malloc(gs_size_of(resident) * size),
                          NULL,
                          resident->dtype,
                          resident->ndim,
                          resident->shape,
                          t->strides};
    gs_dense_strides(resident, t->strides);
    return t->array.data ? GS_OK : gs_out_of_host_memory("finish a sort");
}

// The sort has checked them, but they may have changed since.
static void widen_offsets(twin *offsets, size_t total) {
    const size_t size = offsets->array.dtype.size;
    const size_t count = gs_size_of(&offsets->array);
    size_t next = total;
    for (size_t i = count; i-- > 0;) {
        const size_t own = i == 0 ? 0 : gs_load_bits(offsets->array.data + (i * size), size);
        next = i + 1 == count ? total : gs_min(own, next);
        gs_store_bits(offsets->array.data + (i * sizeof next), sizeof next, next);
    }
}

static gs_status finish(gs_running_step *step, twin *values, twin *offsets, twin *result) {
    const gs_gpu *gpu = step->running.gpu;
    gs_cancel *cancel = step->running.cancel;
    gs_call host = *step->job->call;
    const gs_operation *operation = step->job->operation;
    gs_sorted_rows sorted;
    GS_TRY(gs_sort_for_step(step, &sorted));
    host.inputs->buffer = step->values;
    GS_TRY(make_twin(values, host.inputs, host.inputs->dtype.size));
    GS_TRY(gs_vulkan_copy(gpu, host.inputs, &values->array, cancel));
    if (host.offsets.buffer) {
        GS_TRY(make_twin(offsets, &host.offsets, sizeof(ptrdiff_t)));
        GS_TRY(gs_vulkan_copy(gpu, &host.offsets, &offsets->array, cancel));
        widen_offsets(offsets, sorted.row_length);
    }
    GS_TRY(make_twin(result, host.outputs, host.outputs->dtype.size));
    host.inputs[0] = values->array;
    host.offsets = offsets->array;
    host.outputs[0] = result->array;
    GS_TRY(operation->host(&(gs_job){&host, operation, .cancel = cancel}));
    return gs_vulkan_copy(gpu, &result->array, step->job->call->outputs, cancel);
}

gs_status gs_finish_on_host(gs_running_step *step) {
    twin values = {0};
    twin offsets = {0};
    twin result = {0};
    const gs_status status = finish(step, &values, &offsets, &result);
    free(values.array.data);
    free(offsets.array.data);
    free(result.array.data);
    return status;
}
