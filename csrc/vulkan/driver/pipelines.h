// Compute pipelines, each compiled when a call first needs it.
//
// A driver's compiler takes seconds and cannot be interrupted. So it runs on threads of its own,
// and a call that is cancelled leaves them to finish.
#pragma once

#include "system/cancel.h"
#include "vulkan/driver/compile.h"

enum {
    GS_PUSH_CONSTANT_BYTES = 128 // All that Vulkan guarantees.
};

typedef struct gs_pipeline {
    VkPipeline handle;
    atomic_size_t paced_items; // For pacing.c.
} gs_pipeline;

// What the compilers' threads do for the device.
typedef struct gs_pipeline_hooks {
    gs_device *device;
    gs_status (*rehearse)(gs_device *device, VkPipeline pipeline); // After compiling. Optional.
    void (*destroy)(gs_device *device);                            // See gs_pipelines_abandon.
} gs_pipeline_hooks;

typedef struct gs_pipelines {
    gs_context *context;
    gs_pipeline_hooks hooks;
    VkPipelineLayout layout; // Push constants only.
    VkPipelineCache cache;
    atomic_size_t count; // Of those compiled.

    gs_mutex lock;
    gs_condition progress;
    struct gs_pipeline_entry *entries;
    unsigned compilers; // Each is at work on one entry.
    bool is_abandoned;
    char failure[GS_MESSAGE_SIZE]; // The latest.
} gs_pipelines;

// gs_pipelines_abandon must follow, after a failure too.
gs_status gs_pipelines_init(gs_pipelines *pipelines, gs_context *context,
                            const gs_device_options *options, gs_pipeline_hooks hooks);

// Has the `destroy` hook called, at once or by the last compiler to finish.
void gs_pipelines_abandon(gs_pipelines *pipelines);

// For that hook.
void gs_pipelines_destroy(gs_pipelines *pipelines);

// Waits until the kernel is compiled. The pipeline lasts as long as the device.
gs_status gs_pipeline_for(gs_pipelines *pipelines, const gs_compute_kernel *kernel,
                          gs_cancel *cancel, gs_pipeline **pipeline);

// Likewise for several kernels, which are compiled side by side.
gs_status gs_pipelines_require(gs_pipelines *pipelines, const gs_compute_kernel *kernels,
                               size_t count, gs_cancel *cancel);

// The cache's bytes, which the caller frees. Fails while anything is being compiled.
gs_status gs_pipelines_export(gs_pipelines *pipelines, void **data, size_t *size);
