// Compute pipelines, each compiled when a call first needs it.
#pragma once

#include "vulkan/adapters.h"
#include "vulkan/shaders.h"

#include <pthread.h>

enum {
    GS_PUSH_CONSTANT_BYTES = 128 // All that Vulkan guarantees.
};

// A shader, its variant, and the specialization constants of shaders/prelude.glsl.
typedef struct gs_kernel {
    uint32_t threads;
    uint32_t items;
    uint32_t element_size;
    uint32_t indexed;
    uint32_t ways;
    uint32_t shader;
    uint32_t fast;
} gs_kernel;

typedef struct gs_pipelines {
    gs_device *device;
    VkPipelineLayout layout; // Push constants only.
    VkPipelineCache cache;
    pthread_mutex_t lock;
    struct gs_pipeline *entries;
    atomic_size_t count; // Of those compiled.
} gs_pipelines;

// gs_pipelines_destroy must follow, after a failure too.
gs_status gs_pipelines_init(gs_pipelines *pipelines, gs_device *device,
                            const gs_device_options *options);
void gs_pipelines_destroy(gs_pipelines *pipelines);

gs_status gs_pipeline_for(gs_pipelines *pipelines, const gs_kernel *kernel, VkPipeline *pipeline);

// Compiles those of a plan's kernels that need it, side by side. A failure here recurs, and is
// reported, in gs_pipeline_for.
void gs_pipelines_prepare(gs_pipelines *pipelines, const gs_kernel *kernels, size_t count);
