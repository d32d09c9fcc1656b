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
    gs_cancel *cancel; // Ends a wait for a device that never answers. It may be null.
} gs_gpu;

// Fails if the device is lost, or belongs to the parent of this process.
gs_status gs_gpu_for_call(gs_device *device, gs_cancel *cancel, gs_gpu *gpu);

// Only for the thread that made the call.
gs_status gs_open_compute_stream(const gs_gpu *gpu, gs_stream **stream);

// Runs one kernel to its end.
gs_status gs_run_kernel(const gs_gpu *gpu, const gs_dispatch *dispatch);

// As gs_stream_confirm.
gs_status gs_confirm_work(const gs_gpu *gpu);

// Fast kernels that also shuffle need gs_shuffle_lanes.
static inline bool gs_uses_fast_kernels(const gs_gpu *gpu) {
    return gpu->tuning.fast_kernels && gpu->adapter->has_fast_types;
}

static inline bool gs_workgroup_fits(const gs_gpu *gpu, uint32_t threads, size_t shared_bytes) {
    const gs_device_info *info = gpu->adapter->info;
    return threads <= info->max_workgroup_size && shared_bytes <= info->shared_memory_size;
}

// The subgroup size with which a workgroup of `threads` shuffles, or 0 if it cannot.
static inline uint32_t gs_shuffle_lanes(const gs_gpu *gpu, uint32_t threads) {
    const uint32_t lanes = gs_nearest_lanes(gpu->adapter, gpu->tuning.lanes);
    const bool fits =
        lanes && threads % lanes == 0 && threads / lanes <= gpu->adapter->max_subgroups;
    return gs_uses_fast_kernels(gpu) && fits ? lanes : 0;
}
