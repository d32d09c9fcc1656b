#include "vulkan/driver/context.h"

static void find_queue(const gs_context *context, uint32_t family, gs_device_queue *queue) {
    *queue = (gs_device_queue){.family = family, .lock = GS_MUTEX_INIT};
    gs_vk.vkGetDeviceQueue(context->handle, family, 0, &queue->handle);
}

gs_status gs_context_open(gs_context *context, const gs_adapter *adapter) {
    context->adapter = adapter;
    const bool fast = adapter->has_fast_types;
    const bool shuffles = adapter->fast_lanes != 0;
    gs_features features;
    gs_chain_features(&features, shuffles);
    features.v12.bufferDeviceAddress = true;
    features.base.features.shaderInt64 = fast;
    features.v11.storageBuffer16BitAccess = fast;
    features.v12.storageBuffer8BitAccess = fast;
    features.sizes.subgroupSizeControl = adapter->takes_subgroup_size;
    features.sizes.computeFullSubgroups = shuffles;

    const char *extensions[3];
    uint32_t extension_count = 0;
    if (shuffles) {
        extensions[extension_count++] = VK_EXT_SUBGROUP_SIZE_CONTROL_EXTENSION_NAME;
    }
    if (adapter->exports_memory) {
        extensions[extension_count++] = VK_KHR_EXTERNAL_MEMORY_FD_EXTENSION_NAME;
    }
    if (adapter->is_portability_subset) {
        extensions[extension_count++] = GS_PORTABILITY_SUBSET_EXTENSION;
    }

    const float priority = 1.0F;
    VkDeviceQueueCreateInfo queues[2];
    for (int i = 0; i < 2; i++) {
        queues[i] = (VkDeviceQueueCreateInfo){
            .sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
            .queueFamilyIndex = i == 0 ? adapter->compute_family : adapter->transfer_family,
            .queueCount = 1,
            .pQueuePriorities = &priority,
        };
    }
    const VkDeviceCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
        .pNext = &features.base,
        .queueCreateInfoCount = gs_has_transfer_family(adapter) ? 2 : 1,
        .pQueueCreateInfos = queues,
        .enabledExtensionCount = extension_count,
        .ppEnabledExtensionNames = extensions,
    };
    GS_TRY(gs_check(gs_vk.vkCreateDevice(adapter->handle, &info, NULL, &context->handle),
                    "open the device"));
    find_queue(context, adapter->compute_family, &context->compute);
    find_queue(context, adapter->transfer_family, &context->transfer);
    return GS_OK;
}

gs_status gs_check_context(const gs_context *context) {
    GS_TRY(gs_check_process());
    if (atomic_load(&context->lost)) {
        return gs_fail(GS_DEVICE_FAILURE,
                       "%s was lost in an earlier call; restart the process to use it again",
                       context->adapter->info->name);
    }
    if (atomic_load(&context->abandoned)) {
        return gs_fail(GS_DEVICE_FAILURE, "%s has not finished the work of an interrupted call",
                       context->adapter->info->name);
    }
    return GS_OK;
}
