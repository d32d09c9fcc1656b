// Reorders the rows of one resident array by the indices that sort another.
#include "vulkan/backend.h"
#include "vulkan/ops/copy_constants.h"
#include "vulkan/plan/shaders.h"

extern const gs_shader gs_gather_shader;

gs_status gs_resident_gather(const gs_gpu *gpu, const gs_carried *carried, const gs_array *indices,
                             int axis) {
    const gs_block block = gs_block_along(indices, axis);
    const gs_gather_constants gather = {
        .source = carried->input.buffer->address,
        .indices = indices->buffer->address,
        .target = carried->output.buffer->address,
        .index_size = indices->dtype.size,
        .count = gs_size_of(indices),
        .row_length = block.length,
        .inner = block.inner,
    };
    const gs_dispatch dispatch =
        gs_elementwise(gpu, &gs_gather_shader, (gs_shape){128, 1}, gather.count,
                       carried->input.dtype.size, &gather, sizeof gather);
    return gs_run_kernel(gpu, &dispatch);
}
