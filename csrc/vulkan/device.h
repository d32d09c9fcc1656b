// An open device: what the backend's files share.
#pragma once

#include "vulkan/memory.h"
#include "vulkan/pipelines.h"
#include "vulkan/stream.h"
#include "vulkan/tuning.h"

// Each part has its own lock, and none is held while the device works.
struct gs_device {
    const gs_adapter *adapter;
    VkDevice handle;
    atomic_bool lost;
    atomic_uint allocations;

    gs_queue compute;
    gs_queue transfer; // Unused where the adapter has no family for it.
    gs_memory local;
    gs_memory pinned;
    gs_pipelines pipelines;

    pthread_mutex_t tuning_lock;
    gs_tuning tuning;
};

// Fails if the device is lost, or belongs to the parent of this process.
gs_status gs_check_device(const gs_device *device);
