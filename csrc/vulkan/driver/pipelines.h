// Compute pipelines, each compiled when a call first needs it.
#pragma once

#include "vulkan/driver/context.h"

enum {
    GS_PUSH_CONSTANT_BYTES = 128 // All that Vulkan guarantees.
};

// SPIR-V: the baseline module, then the fast one.
typedef struct gs_shader {
    const char *name;
    const uint32_t *words[2];
    size_t bytes[2];
} gs_shader;

// A shader, its variant, and the specialization constants of shaders/prelude.glsl.
// It has no padding, so it is compared by its bytes.
typedef struct gs_kernel {
    uint32_t threads;
    uint32_t items;
    uint32_t element_size;
    uint32_t indexed;
    uint32_t ways;
    uint16_t fast;
    uint16_t shuffles; // Whether it needs whole subgroups of the adapter's `fast_lanes`.
    const gs_shader *shader;
} gs_kernel;

typedef struct gs_pipelines {
    gs_context *context;
    VkPipelineLayout layout; // Push constants only.
    VkPipelineCache cache;
    gs_mutex lock;
    struct gs_pipeline *entries;
    atomic_size_t count; // Of those compiled.
} gs_pipelines;

// gs_pipelines_destroy must follow, after a failure too.
gs_status gs_pipelines_init(gs_pipelines *pipelines, gs_context *context,
                            const gs_device_options *options);
void gs_pipelines_destroy(gs_pipelines *pipelines);

gs_status gs_pipeline_for(gs_pipelines *pipelines, const gs_kernel *kernel, VkPipeline *pipeline);

// Compiles those of a plan's kernels that need it, side by side. A failure here recurs, and is
// reported, in gs_pipeline_for.
void gs_pipelines_prepare(gs_pipelines *pipelines, const gs_kernel *kernels, size_t count);

// The cache's bytes, which the caller frees.
gs_status gs_pipelines_export(gs_pipelines *pipelines, void **data, size_t *size);
