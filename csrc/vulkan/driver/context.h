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

typedef struct gs_context {
    const gs_adapter *adapter;
    VkDevice handle;
    gs_device_queue compute;
    gs_device_queue transfer; // Unused where the adapter has no family for it.
    atomic_bool lost;
    atomic_uint allocations;

    // For cuda.c, which sets them at first use.
    void *cuda;
    void *cuda_copy_kernel;
} gs_context;

// `context` starts zeroed. After a success, its owner destroys the handle.
gs_status gs_context_open(gs_context *context, const gs_adapter *adapter);

// Fails if the device is lost, or belongs to the parent of this process.
gs_status gs_check_context(const gs_context *context);
