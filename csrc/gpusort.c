// Checks a request or the call of an operation, and hands it to a backend.
#include "gpusort.h"

#include "cpu/cpu.h"
#include "cpu/sort/ragged.h"
#include "ops/operation.h"
#include "vulkan/backend.h"

// Where a request runs, and how it is cancelled.
typedef struct backend {
    const gs_gpu *gpu; // Null for the CPU.
    gs_cancel *cancel;
} backend;

// Whether `array` is absent or has the shape of `whole`, but for being shorter along `short_axis`.
static bool fits(const gs_array *array, const gs_array *whole, int short_axis) {
    bool agrees = array->ndim == whole->ndim;
    for (int i = 0; agrees && i < whole->ndim; i++) {
        agrees = i == short_axis ? array->shape[i] <= whole->shape[i]
                                 : array->shape[i] == whole->shape[i];
    }
    return agrees || !gs_is_present(array);
}

static bool shapes_agree(const gs_request *request) {
    const gs_array *input = &request->input;
    if (request->action == GS_FILL || request->action == GS_COPY_VIEW) {
        return true;
    }
    if (request->action == GS_COPY) {
        return fits(&request->values, input, -1);
    }
    if (request->action != GS_PACK && (request->axis < 0 || request->axis >= input->ndim)) {
        return false;
    }
    const gs_array *output = gs_output_of(request);
    const bool may_shorten = request->action == GS_SORT && request->carried_count == 0;
    bool agree = fits(output, input, may_shorten ? request->axis : -1) &&
                 fits(&request->indices, output, -1);
    if (gs_is_present(&request->offsets)) {
        const gs_array *kept =
            gs_is_present(&request->kept_offsets) ? &request->kept_offsets : &request->offsets;
        agree = agree && input->ndim == 1 &&
                gs_offsets_end_at(&request->offsets, input->shape[0]) &&
                gs_offsets_end_at(kept, output->shape[0]);
    }
    for (size_t i = 0; i < request->carried_count; i++) {
        const gs_carried *carried = &request->carried[i];
        agree &= fits(&carried->input, input, -1) && fits(&carried->output, input, -1);
    }
    return agree;
}

// Otherwise the carried arrays are gathered afterwards, by the indices.
static bool carries_while_sorting(backend c, const gs_request *request) {
    return !c.gpu && request->carried_count <= GS_MAX_CARRIED;
}

static gs_status gather(backend c, const gs_carried *carried, const gs_request *request) {
    return carried->input.buffer
               ? gs_resident_gather(c.gpu, carried, &request->indices, request->axis)
               : gs_cpu_gather(carried, &request->indices, request->axis, c.cancel);
}

static gs_status sort(backend c, const gs_request *request) {
    const bool is_resident = request->input.buffer;
    if (is_resident) {
        GS_TRY(gs_resident_sort(c.gpu, request, c.cancel));
    } else if (request->offsets.data) {
        GS_TRY(c.gpu ? gs_vulkan_sort_ragged(c.gpu, request, c.cancel)
                     : gs_cpu_sort_ragged(request, c.cancel));
    } else {
        gs_request now = *request;
        now.carried_count = carries_while_sorting(c, request) ? request->carried_count : 0;
        gs_rows rows;
        gs_rows_from_request(&rows, &now, c.cancel);
        GS_TRY(c.gpu ? gs_vulkan_sort(c.gpu, &rows) : gs_cpu_sort(&rows));
    }
    for (size_t i = 0; i < request->carried_count && !carries_while_sorting(c, request); i++) {
        GS_TRY(gather(c, &request->carried[i], request));
    }
    return GS_OK;
}

// Carried arrays follow the indices, so a request that wants none is lent some.
static gs_status sort_with_own_indices(backend c, gs_request request) {
    const bool is_resident = request.input.buffer;
    ptrdiff_t strides[GS_MAX_DIMS];
    gs_array *indices = &request.indices;
    *indices = (gs_array){.dtype = {GS_SIGNED, is_resident ? 4 : 8, false},
                          .ndim = request.input.ndim,
                          .shape = request.input.shape,
                          .strides = strides};
    const size_t size = gs_dense_strides(indices, strides);
    if (is_resident) {
        GS_TRY(gs_buffer_acquire(c.gpu->device, size, &indices->buffer));
    } else {
        indices->data = gs_allocate_pages(size);
    }
    const gs_status status =
        gs_is_present(indices)
            ? sort(c, &request)
            : gs_fail(GS_OUT_OF_MEMORY, "unable to allocate %zu bytes for indices", size);
    gs_buffer_release(indices->buffer);
    gs_free_pages(indices->data);
    return status;
}

static gs_status fill(backend c, const gs_array *target, const void *value) {
    if (target->buffer) {
        return gs_resident_fill(c.gpu, target->buffer, value, target->dtype.size);
    }
    gs_region region;
    gs_region_in_memory_order(&region, target);
    return c.gpu ? gs_vulkan_fill(c.gpu, &region, value, c.cancel)
                 : gs_cpu_fill(&region, value, c.cancel);
}

gs_status gs_execute(gs_device *device, const gs_request *request) {
    if (!shapes_agree(request)) {
        return gs_fail(GS_INVALID_ARGUMENT, "the outputs do not match the input's shape");
    }
    if (!device && (request->input.buffer || request->values.buffer)) {
        return gs_fail(GS_INVALID_ARGUMENT, "a resident array needs its device");
    }
    if (gs_size_of(gs_output_of(request)) == 0) {
        return GS_OK;
    }
    gs_gpu gpu;
    gs_cancel cancel = {.interrupt = request->interrupt};
    const backend c = {device ? &gpu : NULL, cancel.interrupt.is_requested ? &cancel : NULL};
    GS_TRY(device ? gs_gpu_for_call(device, c.cancel, &gpu) : GS_OK);
    switch (request->action) {
    case GS_FILL:
        return fill(c, &request->values, request->input.data);
    case GS_COPY:
        return gs_vulkan_copy(c.gpu, &request->input, &request->values, c.cancel);
    case GS_COPY_VIEW:
        return gs_resident_copy_view(c.gpu, request);
    case GS_GATHER:
        return gather(c, &(gs_carried){request->input, request->values}, request);
    case GS_PACK:
        return gs_cpu_pack(request, c.cancel);
    default:
        return request->carried_count && !carries_while_sorting(c, request) &&
                       !gs_is_present(&request->indices)
                   ? sort_with_own_indices(c, *request)
                   : sort(c, request);
    }
}

// Operations --------------------------------------------------------------------------------------

static gs_status sort_on_gpu(const gs_gpu *gpu, const gs_request *request, gs_cancel *cancel) {
    return sort((backend){gpu, cancel}, request);
}

static bool has_anything_to_write(const gs_call *call) {
    bool found = false;
    for (size_t i = 0; i < GS_MAX_OUTPUTS; i++) {
        found |= gs_is_present(&call->outputs[i]) && gs_size_of(&call->outputs[i]) != 0;
    }
    return found;
}

gs_status gs_operate(gs_device *device, const gs_call *call) {
    const gs_operation *operation = gs_find_operation(call->operation);
    if (!operation) {
        return gs_fail(GS_INVALID_ARGUMENT, "there is no operation named '%s'",
                       call->operation ? call->operation : "");
    }
    GS_TRY(gs_check_call(call, operation));
    const bool is_resident = call->inputs->buffer;
    GS_TRY(gs_require(call, device || !is_resident, "the device of its resident arrays"));

    gs_cancel cancel = {.interrupt = call->interrupt};
    gs_job job = {call, operation, .cancel = cancel.interrupt.is_requested ? &cancel : NULL};
    gs_report(&job, 0);
    if (!has_anything_to_write(call)) {
        return GS_OK;
    }
    if (!device) {
        return operation->host(&job);
    }
    gs_gpu gpu;
    GS_TRY(gs_gpu_for_call(device, job.cancel, &gpu));
    job.gpu = &gpu;
    job.sort_on_gpu = sort_on_gpu;
    if (is_resident) {
        return operation->resident(&job);
    }
    return operation->streamed ? operation->streamed(&job) : operation->host(&job);
}
