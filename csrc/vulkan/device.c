#include "vulkan/device.h"

static gs_status create_device(const gs_adapter *adapter, VkDevice *handle) {
    const bool fast = adapter->fast_lanes != 0;
    gs_features features;
    gs_chain_features(&features, fast);
    features.v12.bufferDeviceAddress = true;
    features.base.features.shaderInt64 = fast;
    features.v11.storageBuffer16BitAccess = fast;
    features.v12.storageBuffer8BitAccess = fast;
    features.sizes.subgroupSizeControl = fast;
    features.sizes.computeFullSubgroups = fast;

    const char *extensions[2];
    uint32_t extension_count = 0;
    if (fast) {
        extensions[extension_count++] = VK_EXT_SUBGROUP_SIZE_CONTROL_EXTENSION_NAME;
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
    return gs_check(gs_vk.vkCreateDevice(adapter->handle, &info, NULL, handle), "open the device");
}

gs_status gs_device_open(size_t index, const gs_device_options *options, gs_device **device) {
    const gs_adapter *adapter = NULL;
    GS_TRY(gs_adapter_at(index, &adapter));
    gs_device *opened = calloc(1, sizeof *opened);
    if (!opened) {
        return gs_out_of_host_memory("open the device");
    }
    gs_status status = create_device(adapter, &opened->handle);
    if (status != GS_OK) {
        free(opened);
        return status;
    }

    opened->adapter = adapter;
    opened->tuning = gs_default_tuning(adapter);
    pthread_mutex_init(&opened->tuning_lock, NULL);
    gs_queue_init(&opened->compute, opened, adapter->compute_family);
    gs_queue_init(&opened->transfer, opened, adapter->transfer_family);
    gs_memory_init_local(&opened->local, opened, options->memory_limit);
    gs_memory_init_pinned(&opened->pinned, opened);
    status = gs_pipelines_init(&opened->pipelines, opened, options);
    if (status != GS_OK) {
        gs_device_close(opened);
        return status;
    }
    *device = opened;
    return GS_OK;
}

void gs_device_close(gs_device *device) {
    if (!device || gs_vulkan_is_inherited()) {
        return;
    }
    gs_queue_destroy(&device->transfer);
    gs_queue_destroy(&device->compute);
    gs_memory_destroy(&device->local);
    gs_memory_destroy(&device->pinned);
    gs_pipelines_destroy(&device->pipelines);
    gs_vk.vkDestroyDevice(device->handle, NULL);
    pthread_mutex_destroy(&device->tuning_lock);
    free(device);
}

gs_status gs_check_device(const gs_device *device) {
    GS_TRY(gs_check_process());
    if (atomic_load(&device->lost)) {
        return gs_fail(GS_DEVICE_FAILURE,
                       "%s was lost in an earlier call; restart the process to use it again",
                       device->adapter->info->name);
    }
    return GS_OK;
}

void gs_device_release_memory(gs_device *device) {
    if (gs_vulkan_is_inherited()) {
        return;
    }
    gs_queue_free_streams(&device->compute);
    gs_queue_free_streams(&device->transfer);
    gs_memory_free_spares(&device->local);
    gs_memory_free_spares(&device->pinned);
}

gs_device_usage gs_device_get_usage(gs_device *device) {
    return (gs_device_usage){
        .live_bytes = device->local.live,
        .pooled_bytes = device->local.spare,
        .peak_bytes = device->local.peak,
        .pinned_bytes = device->pinned.live + device->pinned.spare,
        .pipelines = device->pipelines.count,
    };
}
