// A logical device: what every other part of the driver layer is made from.
#pragma once

#include "system/os.h"
#include "vulkan/driver/adapters.h"

#include <stdatomic.h>

typedef struct gs_context {
    const gs_adapter *adapter;
    VkDevice handle;
    atomic_bool lost;
    atomic_uint allocations;
} gs_context;

// `context` starts zeroed. After a success, its owner destroys the handle.
gs_status gs_context_open(gs_context *context, const gs_adapter *adapter);

// Fails if the device is lost, or belongs to the parent of this process.
gs_status gs_check_context(const gs_context *context);
