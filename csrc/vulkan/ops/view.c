// Copies a slice or a transposition of a resident array.
#include "vulkan/backend.h"
#include "vulkan/ops/copy_constants.h"
#include "vulkan/plan/shaders.h"

extern const gs_shader gs_view_shader;

gs_status gs_resident_copy_view(const gs_gpu *gpu, const gs_request *request) {
    const gs_array *target = &request->values;
    gs_region view;
    gs_region_start(&view, NULL, target->dtype);
    for (int axis = 0; axis < target->ndim; axis++) {
        gs_region_append(&view, (size_t)target->shape[axis], request->view.strides[axis]);
    }
    if (view.ndim > GS_VIEW_DIMS) {
        return gs_fail(GS_INVALID_ARGUMENT, "a device can rearrange %d groups of axes, not %d",
                       GS_VIEW_DIMS, view.ndim);
    }
    gs_view_constants constants = {
        .source = request->input.buffer->address,
        .target = target->buffer->address,
        .start = request->view.start,
        .count = view.count,
        .ndim = view.ndim,
    };
    for (int axis = 0; axis < view.ndim; axis++) {
        constants.shape[axis] = view.shape[axis];
        constants.strides[axis] = view.strides[axis];
    }
    const gs_dispatch dispatch =
        gs_elementwise(gpu, &gs_view_shader, (gs_shape){128, 1}, view.count, target->dtype.size,
                       &constants, sizeof constants);
    return gs_run_kernel(gpu, &dispatch);
}
