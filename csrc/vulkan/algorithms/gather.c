// Reorders the rows of one resident array by the indices that sort another.
#include "vulkan/algorithms/algorithms.h"
#include "vulkan/algorithms/constants.h"
#include "vulkan/algorithms/shaders.h"

enum {
    THREADS = 128
};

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
    const gs_dispatch dispatch = {
        .kernel = {.shader = &gs_gather_shader,
                   .fast = gs_uses_fast_kernels(gpu),
                   .threads = THREADS,
                   .items = 1,
                   .element_size = carried->input.dtype.size},
        .groups = gs_ceil_div(gather.count, THREADS),
        .items = gather.count,
        .constants = &gather,
        .constants_size = sizeof gather,
    };
    return gs_run_kernel(gpu, &dispatch);
}
