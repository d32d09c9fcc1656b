#include "vulkan/plan/shaders.h"

#include "system/arithmetic.h"

// tools/embed_spirv.py writes the shaders' definitions from shaders/spv/.
#include "shaders.inc"

gs_dispatch gs_elementwise(const gs_gpu *gpu, const gs_shader *shader, gs_shape shape, size_t count,
                           size_t element_size, const void *constants, size_t constants_size) {
    return (gs_dispatch){
        .kernel = {.shader = shader,
                   .fast = gs_uses_fast_kernels(gpu),
                   .threads = shape.threads,
                   .items = shape.items,
                   .element_size = element_size},
        .groups = gs_ceil_div(count, (size_t)shape.threads * shape.items),
        .items = count,
        .constants = constants,
        .constants_size = constants_size,
    };
}
