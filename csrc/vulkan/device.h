// An open device: the driver's parts and a tuning, put together for the algorithms.
#pragma once

#include "vulkan/tuning.h"

// Each part has its own lock, and none is held while the device works.
struct gs_device {
    gs_context context;
    gs_pipelines pipelines;
    gs_queue compute;
    gs_queue transfer; // Unused where the adapter has no family for it.
    gs_memory local;
    gs_memory pinned;

    gs_mutex tuning_lock;
    gs_tuning tuning;
};

// A device as one call sees it. The tuning stays as it is while other threads retune the device.
typedef struct gs_gpu {
    gs_device *device;
    const gs_adapter *adapter;
    gs_tuning tuning;
} gs_gpu;

// Fails if the device is lost, or belongs to the parent of this process.
gs_status gs_gpu_for_call(gs_device *device, gs_gpu *gpu);

// Runs one kernel to its end.
gs_status gs_run_kernel(const gs_gpu *gpu, const gs_dispatch *dispatch);

// As gs_stream_confirm.
gs_status gs_confirm_work(const gs_gpu *gpu);

static inline bool gs_uses_fast_kernels(const gs_gpu *gpu) {
    return gpu->tuning.fast_kernels && gpu->adapter->fast_lanes != 0;
}
