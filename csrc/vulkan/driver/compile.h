// Turns one variant of a shader into a pipeline.
#pragma once

#include "vulkan/driver/context.h"

// SPIR-V: the baseline module, then the fast one.
typedef struct gs_shader {
    const char *name;
    const uint32_t *words[2];
    size_t bytes[2];
} gs_shader;

// A shader, its variant, and the specialization constants of shaders/lib/prelude.glsl.
// It has no padding, so it is compared by its bytes.
typedef struct gs_compute_kernel {
    uint32_t threads;
    uint32_t items;
    uint32_t element_size;
    uint32_t indexed;
    uint32_t ways;
    uint32_t own[6]; // The constants from number 5, which a kernel may declare for itself.
    bool fast;
    bool shuffles;  // Whether it needs whole subgroups,
    uint16_t lanes; // and of what size. 0 stands for the adapter's `fast_lanes`.
    const gs_shader *shader;
} gs_compute_kernel;

gs_status gs_compile(const gs_context *context, VkPipelineLayout layout, VkPipelineCache cache,
                     const gs_compute_kernel *kernel, VkPipeline *pipeline);
