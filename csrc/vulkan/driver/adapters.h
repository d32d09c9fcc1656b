// The machine's physical devices, and what each can do.
#pragma once

#include "system/arithmetic.h"
#include "vulkan/driver/loader.h"
#include "vulkan/driver/quirks.h"

#include <stdlib.h>

// Khronos declares this name only among its provisional extensions.
#define GS_PORTABILITY_SUBSET_EXTENSION "VK_KHR_portability_subset"

// The feature structures that the backend asks about and enables.
typedef struct gs_features {
    VkPhysicalDeviceFeatures2 base;
    VkPhysicalDeviceVulkan11Features v11;
    VkPhysicalDeviceVulkan12Features v12;
    VkPhysicalDeviceSubgroupSizeControlFeatures sizes;
} gs_features;

// Links the structures, from `base`, with every feature off.
void gs_chain_features(gs_features *features, bool with_size_control);

typedef struct gs_adapter {
    VkPhysicalDevice handle;
    const gs_device_info *info;
    VkPhysicalDeviceMemoryProperties memory;
    uint32_t local_heap; // The largest that is the device's own.
    uint8_t uuid[VK_UUID_SIZE];
    unsigned quirks;
    bool is_software;
    bool shares_host_memory;
    bool is_portability_subset;
    bool reports_budget;
    bool exports_memory;      // To CUDA, as file descriptors.
    bool has_fast_types;      // 64-bit integers, and 8- and 16-bit storage.
    bool takes_subgroup_size; // Otherwise there is only one size.
    // The subgroup sizes for kernels that shuffle. All are 0 if the device cannot run those.
    uint32_t least_lanes;
    uint32_t most_lanes;
    uint32_t fast_lanes;    // The default.
    uint32_t max_subgroups; // In a workgroup.
    uint32_t compute_family;
    uint32_t transfer_family; // The compute family if no other is dedicated to copies.
    uint32_t max_groups;
    uint32_t max_allocations;
    uint32_t atom_bytes; // The unit in which the host's caches are flushed.
    uint32_t timestamp_bits;
    double timestamp_seconds;
} gs_adapter;

// Fails unless the device exists and is usable. Adapters last as long as the process.
gs_status gs_adapter_at(size_t index, const gs_adapter **adapter);

// Whether this is a forked child of a process that had started Vulkan. The driver's threads are
// gone there and its locks and ours may be held, so nothing of the backend may be touched.
bool gs_vulkan_is_inherited(void);

// The same test, as an error.
gs_status gs_check_process(void);

static inline uint32_t gs_nearest_lanes(const gs_adapter *adapter, uint32_t wanted) {
    return gs_min(gs_max(wanted, adapter->least_lanes), adapter->most_lanes);
}

static inline bool gs_has_transfer_family(const gs_adapter *adapter) {
    return adapter->transfer_family != adapter->compute_family;
}
