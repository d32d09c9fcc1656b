#include "vulkan/driver/adapters.h"

#include "system/arithmetic.h"
#include "system/os.h"

#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

enum {
    MAX_ADAPTERS = 64,
    MAX_QUEUE_FAMILIES = 32,
    PREFERRED_LANES = 32,
};

// Kernels count a buffer's bytes in 32 bits, with room to step a tile past its end.
static const uint64_t max_addressable_size = UINT32_MAX - (1U << 20) + 1;

static atomic_bool watching_forks;
static bool inherited;

static gs_mutex listing = GS_MUTEX_INIT;
static VkInstance instance;
static size_t adapter_count;
static gs_adapter adapters[MAX_ADAPTERS];
static gs_device_info infos[MAX_ADAPTERS];

static void note_fork(void) {
    inherited = true;
    if (instance) {
        gs_skip_inherited_exit_handlers(); // NVIDIA's would tear down the parent's device.
    }
}

bool gs_vulkan_is_inherited(void) {
    return inherited;
}

gs_status gs_check_process(void) {
    if (inherited) {
        return gs_fail(GS_DEVICE_FAILURE,
                       "Vulkan was started before this process was forked and cannot be used in "
                       "it: use the CPU, or start workers with the \"spawn\" method");
    }
    return GS_OK;
}

// In the order of VkPhysicalDeviceType.
static const char *const kinds[] = {"other", "integrated", "discrete", "virtual", "software"};

static void read_properties(gs_adapter *adapter, gs_device_info *info,
                            const VkPhysicalDeviceProperties *properties) {
    const VkPhysicalDeviceLimits *limits = &properties->limits;
    memcpy(info->name, properties->deviceName, sizeof info->name);
    memcpy(info->cache_uuid, properties->pipelineCacheUUID, sizeof info->cache_uuid);
    info->kind =
        kinds[properties->deviceType <= VK_PHYSICAL_DEVICE_TYPE_CPU ? properties->deviceType : 0];
    info->vendor_id = properties->vendorID;
    info->device_id = properties->deviceID;
    info->shared_memory_size = limits->maxComputeSharedMemorySize;
    info->max_workgroup_size =
        gs_min(limits->maxComputeWorkGroupInvocations, limits->maxComputeWorkGroupSize[0]);

    adapter->is_software = properties->deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU;
    adapter->shares_host_memory =
        adapter->is_software || properties->deviceType == VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU;
    adapter->max_groups = limits->maxComputeWorkGroupCount[0];
    adapter->max_allocations = limits->maxMemoryAllocationCount;
    adapter->timestamp_seconds = limits->timestampPeriod * 1e-9;

    gs_vk.vkGetPhysicalDeviceMemoryProperties(adapter->handle, &adapter->memory);
    for (uint32_t i = 0; i < adapter->memory.memoryHeapCount; i++) {
        const VkMemoryHeap *heap = &adapter->memory.memoryHeaps[i];
        if (heap->flags & VK_MEMORY_HEAP_DEVICE_LOCAL_BIT) {
            info->memory_size = gs_max(info->memory_size, heap->size);
        }
    }
}

// False if no queue can compute.
static bool choose_queue_families(gs_adapter *adapter) {
    VkQueueFamilyProperties families[MAX_QUEUE_FAMILIES];
    uint32_t count = MAX_QUEUE_FAMILIES;
    gs_vk.vkGetPhysicalDeviceQueueFamilyProperties(adapter->handle, &count, families);

    uint32_t compute = count;
    uint32_t transfer = count;
    for (uint32_t i = count; i-- > 0;) {
        const VkQueueFlags flags = families[i].queueFlags;
        const bool draws = flags & VK_QUEUE_GRAPHICS_BIT;
        // NVIDIA gives a queue that cannot draw more shared memory, so more workgroups fit a core.
        if ((flags & VK_QUEUE_COMPUTE_BIT) && (!draws || compute == count)) {
            compute = i;
        } else if ((flags & ~VK_QUEUE_SPARSE_BINDING_BIT) == VK_QUEUE_TRANSFER_BIT) {
            transfer = i;
        }
    }
    if (compute == count) {
        return false;
    }
    adapter->compute_family = compute;
    adapter->transfer_family = transfer < count ? transfer : compute;
    adapter->timestamp_bits = families[compute].timestampValidBits;
    return true;
}

static gs_status read_extensions(gs_adapter *adapter, bool *has_size_control) {
    uint32_t count = 0;
    const char *const action = "list a device's extensions";
    GS_TRY(gs_check(gs_vk.vkEnumerateDeviceExtensionProperties(adapter->handle, NULL, &count, NULL),
                    action));
    VkExtensionProperties *extensions = calloc(count + 1, sizeof *extensions);
    if (!extensions) {
        return gs_out_of_host_memory(action);
    }
    const VkResult result =
        gs_vk.vkEnumerateDeviceExtensionProperties(adapter->handle, NULL, &count, extensions);
    for (uint32_t i = 0; result == VK_SUCCESS && i < count; i++) {
        const char *name = extensions[i].extensionName;
        *has_size_control |= strcmp(name, VK_EXT_SUBGROUP_SIZE_CONTROL_EXTENSION_NAME) == 0;
        adapter->is_portability_subset |= strcmp(name, GS_PORTABILITY_SUBSET_EXTENSION) == 0;
    }
    free(extensions);
    return gs_check(result, action);
}

// False if the device lacks buffer device addresses.
static bool read_capabilities(gs_adapter *adapter, gs_device_info *info, bool has_size_control) {
    gs_features features;
    gs_chain_features(&features, has_size_control);
    gs_vk.vkGetPhysicalDeviceFeatures2(adapter->handle, &features.base);

    VkPhysicalDeviceSubgroupSizeControlProperties sizes = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_SIZE_CONTROL_PROPERTIES,
    };
    VkPhysicalDeviceVulkan11Properties properties = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_PROPERTIES,
        .pNext = has_size_control ? &sizes : NULL,
    };
    VkPhysicalDeviceDriverProperties driver = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRIVER_PROPERTIES,
        .pNext = &properties,
    };
    VkPhysicalDeviceProperties2 chain = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2,
        .pNext = &driver,
    };
    gs_vk.vkGetPhysicalDeviceProperties2(adapter->handle, &chain);
    memcpy(info->driver, driver.driverInfo, sizeof info->driver);
    info->subgroup_size = properties.subgroupSize;
    info->max_allocation_size =
        gs_min(properties.maxMemoryAllocationSize, max_addressable_size) & ~(size_t)0xFFF;

    const bool runs_fast_kernels =
        features.base.features.shaderInt64 && features.v11.storageBuffer16BitAccess &&
        features.v12.storageBuffer8BitAccess && features.sizes.subgroupSizeControl &&
        features.sizes.computeFullSubgroups &&
        (sizes.requiredSubgroupSizeStages & VK_SHADER_STAGE_COMPUTE_BIT) &&
        (properties.subgroupSupportedOperations & VK_SUBGROUP_FEATURE_SHUFFLE_BIT);
    if (runs_fast_kernels) {
        const size_t lanes =
            gs_min(gs_max(PREFERRED_LANES, sizes.minSubgroupSize), sizes.maxSubgroupSize);
        adapter->fast_lanes = lanes;
        adapter->max_fast_threads =
            gs_min(info->max_workgroup_size, lanes * sizes.maxComputeWorkgroupSubgroups);
    }
    return features.v12.bufferDeviceAddress;
}

void gs_chain_features(gs_features *features, bool with_size_control) {
    *features = (gs_features){
        .base = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, .pNext = &features->v11},
        .v11 = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES,
                .pNext = &features->v12},
        .v12 = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES,
                .pNext = with_size_control ? &features->sizes : NULL},
        .sizes = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_SIZE_CONTROL_FEATURES},
    };
}

static gs_status inspect(VkPhysicalDevice handle, gs_adapter *adapter, gs_device_info *info) {
    *adapter = (gs_adapter){.handle = handle, .info = info};
    *info = (gs_device_info){0};
    VkPhysicalDeviceProperties properties;
    gs_vk.vkGetPhysicalDeviceProperties(handle, &properties);
    read_properties(adapter, info, &properties);
    bool has_size_control = false;
    GS_TRY(read_extensions(adapter, &has_size_control));

    const char *lack = NULL;
    if (properties.apiVersion < VK_API_VERSION_1_2) {
        lack = "Vulkan 1.2";
    } else if (!read_capabilities(adapter, info, has_size_control)) {
        lack = "the bufferDeviceAddress feature";
    } else if (!choose_queue_families(adapter)) {
        lack = "a compute queue";
    }
    if (lack) {
        (void)snprintf(info->unusable_reason, sizeof info->unusable_reason,
                       "its driver lacks %s; a newer one may have it", lack);
    }
    return GS_OK;
}

static gs_status find_adapters(void) {
    if (!instance) {
        VkInstance created = NULL;
        GS_TRY(gs_create_instance(&created));
        instance = created;
    }
    VkPhysicalDevice handles[MAX_ADAPTERS];
    uint32_t count = MAX_ADAPTERS;
    VkResult result = gs_vk.vkEnumeratePhysicalDevices(instance, &count, handles);
    // A driver that finds none of its hardware is as good as no driver.
    if (result == VK_ERROR_INITIALIZATION_FAILED || (result == VK_SUCCESS && count == 0)) {
        result = VK_ERROR_INCOMPATIBLE_DRIVER;
    }
    GS_TRY(gs_check(result == VK_INCOMPLETE ? VK_SUCCESS : result, "list the devices"));
    for (uint32_t i = 0; i < count; i++) {
        GS_TRY(inspect(handles[i], &adapters[i], &infos[i]));
    }
    adapter_count = count;
    return GS_OK;
}

gs_status gs_device_list(const gs_device_info **devices, size_t *count) {
    GS_TRY(gs_check_process());
    if (!watching_forks) {
        watching_forks = gs_on_fork(note_fork); // Twice, after a race, does no harm.
    }
    gs_lock(&listing);
    const gs_status status = adapter_count > 0 ? GS_OK : find_adapters();
    *devices = infos;
    *count = adapter_count;
    gs_unlock(&listing);
    return status;
}

gs_status gs_adapter_at(size_t index, const gs_adapter **adapter) {
    const gs_device_info *devices = NULL;
    size_t count = 0;
    GS_TRY(gs_device_list(&devices, &count));
    if (index >= count) {
        return gs_fail(GS_DEVICE_FAILURE, "there is no Vulkan device %zu: the last is %zu", index,
                       count - 1);
    }
    if (devices[index].unusable_reason[0]) {
        return gs_fail(GS_DEVICE_FAILURE, "%s cannot be used: %s", devices[index].name,
                       devices[index].unusable_reason);
    }
    *adapter = &adapters[index];
    return GS_OK;
}
