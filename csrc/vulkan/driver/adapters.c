#include "vulkan/driver/adapters.h"

#include "system/arithmetic.h"
#include "system/os.h"

#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

enum {
    MAX_ADAPTERS = 64,
    MAX_QUEUE_FAMILIES = 32,
};

// Kernels compute offsets into a buffer in 32 bits, and may compute one a tile past its end.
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
    adapter->atom_bytes = limits->nonCoherentAtomSize;
    adapter->timestamp_seconds = limits->timestampPeriod * 1e-9;

    gs_vk.vkGetPhysicalDeviceMemoryProperties(adapter->handle, &adapter->memory);
    for (uint32_t i = 0; i < adapter->memory.memoryHeapCount; i++) {
        const VkMemoryHeap *heap = &adapter->memory.memoryHeaps[i];
        if ((heap->flags & VK_MEMORY_HEAP_DEVICE_LOCAL_BIT) && heap->size > info->memory_size) {
            info->memory_size = heap->size;
            adapter->local_heap = i;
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

// Which optional extensions the device has. read_capabilities may query only those.
typedef struct questions {
    bool subgroup_sizes;
    bool buffer_size;
    bool memory_files;
} questions;

static gs_status read_extensions(gs_adapter *adapter, questions *allowed) {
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
        allowed->subgroup_sizes |= strcmp(name, VK_EXT_SUBGROUP_SIZE_CONTROL_EXTENSION_NAME) == 0;
        allowed->buffer_size |= strcmp(name, VK_KHR_MAINTENANCE_4_EXTENSION_NAME) == 0;
        allowed->memory_files |= strcmp(name, VK_KHR_EXTERNAL_MEMORY_FD_EXTENSION_NAME) == 0;
        adapter->reports_budget |= strcmp(name, VK_EXT_MEMORY_BUDGET_EXTENSION_NAME) == 0;
        adapter->is_portability_subset |= strcmp(name, GS_PORTABILITY_SUBSET_EXTENSION) == 0;
    }
    free(extensions);
    return gs_check(result, action);
}

// Shuffles need whole subgroups of a size that is known when the sort is planned.
static void read_lanes(gs_adapter *adapter, const gs_features *features,
                       const VkPhysicalDeviceSubgroupSizeControlProperties *sizes) {
    const gs_device_info *info = adapter->info;
    adapter->takes_subgroup_size =
        features->sizes.subgroupSizeControl &&
        (sizes->requiredSubgroupSizeStages & VK_SHADER_STAGE_COMPUTE_BIT);
    if (adapter->takes_subgroup_size) {
        adapter->least_lanes = sizes->minSubgroupSize;
        adapter->most_lanes = sizes->maxSubgroupSize;
    } else if (sizes->minSubgroupSize == sizes->maxSubgroupSize ||
               (adapter->quirks & GS_RUNS_WIDEST_SUBGROUPS)) {
        adapter->least_lanes = adapter->most_lanes = info->subgroup_size;
    }
    adapter->fast_lanes =
        gs_nearest_lanes(adapter, adapter->quirks & GS_PREFERS_16_LANES ? 16 : 32);
    adapter->max_subgroups = sizes->maxComputeWorkgroupSubgroups;
}

// False if the device lacks buffer device addresses.
static bool read_capabilities(gs_adapter *adapter, gs_device_info *info, questions allowed) {
    gs_features features;
    gs_chain_features(&features, allowed.subgroup_sizes);
    gs_vk.vkGetPhysicalDeviceFeatures2(adapter->handle, &features.base);

    VkPhysicalDeviceSubgroupSizeControlProperties sizes = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_SIZE_CONTROL_PROPERTIES,
    };
    VkPhysicalDeviceVulkan11Properties properties = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_PROPERTIES,
        .pNext = allowed.subgroup_sizes ? &sizes : NULL,
    };
    VkPhysicalDeviceMaintenance4Properties buffers = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MAINTENANCE_4_PROPERTIES,
        .pNext = &properties,
        .maxBufferSize = max_addressable_size,
    };
    VkPhysicalDeviceDriverProperties driver = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRIVER_PROPERTIES,
        .pNext = allowed.buffer_size ? (void *)&buffers : &properties,
    };
    VkPhysicalDeviceProperties2 chain = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2,
        .pNext = &driver,
    };
    gs_vk.vkGetPhysicalDeviceProperties2(adapter->handle, &chain);
    adapter->quirks = gs_quirks_of(&chain.properties, driver.driverID);
    adapter->exports_memory = allowed.memory_files && (adapter->quirks & GS_SHARES_WITH_CUDA);
    memcpy(adapter->uuid, properties.deviceUUID, sizeof adapter->uuid);
    memcpy(info->driver, driver.driverInfo, sizeof info->driver);
    memcpy(info->driver_name, driver.driverName, sizeof info->driver_name);
    info->driver_id = (uint32_t)driver.driverID;
    info->ids_name_model = !(adapter->quirks & GS_IDS_NAME_NO_MODEL);
    info->lanes_are_assumed = adapter->quirks & GS_RUNS_WIDEST_SUBGROUPS;
    info->subgroup_size = properties.subgroupSize;
    const size_t largest = gs_min(properties.maxMemoryAllocationSize, buffers.maxBufferSize);
    info->max_allocation_size = gs_min(largest, max_addressable_size) & ~(size_t)0xFFF;

    adapter->has_fast_types = features.base.features.shaderInt64 &&
                              features.v11.storageBuffer16BitAccess &&
                              features.v12.storageBuffer8BitAccess;
    const VkFlags operations = VK_SUBGROUP_FEATURE_SHUFFLE_BIT | VK_SUBGROUP_FEATURE_ARITHMETIC_BIT;
    if (adapter->has_fast_types && features.sizes.computeFullSubgroups &&
        (properties.subgroupSupportedOperations & operations) == operations) {
        read_lanes(adapter, &features, &sizes);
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
    questions allowed = {0};
    GS_TRY(read_extensions(adapter, &allowed));

    const char *lack = NULL;
    if (properties.apiVersion < VK_API_VERSION_1_2) {
        lack = "Vulkan 1.2";
    } else if (!read_capabilities(adapter, info, allowed)) {
        lack = "the bufferDeviceAddress feature";
    } else if (adapter->quirks & GS_IGNORES_SPECIALIZED_SIZES) {
        lack = "arrays sized by specialization constants (MoltenVK 1.3.0 added them)";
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
        watching_forks = gs_on_fork(note_fork); // A race may add it twice, which does no harm.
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
