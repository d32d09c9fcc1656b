// A logical device: what every other part of the driver layer is made from.
#pragma once

#include "system/os.h"
#include "vulkan/driver/adapters.h"

#include <stdatomic.h>

// Vulkan lets one thread at a time use a queue.
typedef struct gs_device_queue {
    uint32_t family;
    VkQueue handle;
    gs_mutex lock;
} gs_device_queue;

typedef enum gs_cuda_wait_method {
    GS_WAIT_UNTRIED,
    GS_WAIT_BY_FREEING,
    GS_WAIT_BY_SYNCHRONIZING,
} gs_cuda_wait_method;

// What cuda.c keeps for a device. Each part is made at first use.
typedef struct gs_cuda_state {
    void *primary_context;
    void *stream;
    void *copy_kernel;
    uint64_t anchor; // A byte that keeps CUDA's page for small allocations mapped.
    _Atomic gs_cuda_wait_method wait_method;
    atomic_bool trial_has_finished;
} gs_cuda_state;

typedef struct gs_context {
    const gs_adapter *adapter;
    VkDevice handle;
    gs_device_queue compute;
    gs_device_queue transfer; // Unused where the adapter has no family for it.
    atomic_bool lost;
    // Submissions that Ctrl-C left running. While there are any, the device may still be using any
    // of its memory, so none may be reused or freed.
    atomic_uint abandoned;
    atomic_uint allocations;
    gs_cuda_state cuda;
} gs_context;

// `context` starts zeroed. After a success, its owner destroys the handle.
gs_status gs_context_open(gs_context *context, const gs_adapter *adapter);

// Fails if the device is lost, has abandoned submissions, or belongs to the parent of this process.
gs_status gs_check_context(const gs_context *context);
