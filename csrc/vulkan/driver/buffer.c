#include "vulkan/driver/buffer.h"

enum {
    LOCAL = VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT,
    VISIBLE = VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT,
    COHERENT = VK_MEMORY_PROPERTY_HOST_COHERENT_BIT,
    CACHED = VK_MEMORY_PROPERTY_HOST_CACHED_BIT,
};

// The properties to look for, best first. Vulkan promises a type with the last of each list.
// Reading uncached memory is many times slower, and some GPUs offer cached or coherent, not both.
static const VkMemoryPropertyFlags for_pinned[] = {VISIBLE | CACHED | COHERENT, VISIBLE | CACHED,
                                                   VISIBLE | COHERENT, 0};
static const VkMemoryPropertyFlags for_shared[] = {LOCAL | VISIBLE | CACHED | COHERENT,
                                                   LOCAL | VISIBLE | CACHED, LOCAL, 0};
static const VkMemoryPropertyFlags for_discrete[] = {LOCAL, 0};

// Sets `*type`, and returns the properties that it was chosen for.
static VkMemoryPropertyFlags choose_memory_type(const gs_buffer *buffer, uint32_t allowed,
                                                uint32_t *type) {
    const gs_adapter *adapter = buffer->context->adapter;
    const VkMemoryPropertyFlags *local = adapter->shares_host_memory ? for_shared : for_discrete;
    for (const VkMemoryPropertyFlags *wanted = buffer->placement == GS_PINNED ? for_pinned : local;
         *wanted; wanted++) {
        // Drivers list the types with fewer properties, and the faster ones, first.
        for (*type = 0; *type < adapter->memory.memoryTypeCount; ++*type) {
            const VkMemoryPropertyFlags present = adapter->memory.memoryTypes[*type].propertyFlags;
            if ((allowed >> *type & 1U) && (present & *wanted) == *wanted) {
                return *wanted;
            }
        }
    }
    return 0;
}

// Memory must be declared exportable when it is allocated, and any result may be lent to CUDA.
static bool is_exportable(const gs_buffer *buffer) {
    return buffer->placement == GS_LOCAL && buffer->context->adapter->exports_memory;
}

static gs_status create_handle(gs_buffer *buffer) {
    const gs_context *context = buffer->context;
    const gs_adapter *adapter = context->adapter;
    const uint32_t families[] = {adapter->compute_family, adapter->transfer_family};
    const VkBufferUsageFlags in_shaders =
        VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT;
    const VkExternalMemoryBufferCreateInfo external = {
        .sType = VK_STRUCTURE_TYPE_EXTERNAL_MEMORY_BUFFER_CREATE_INFO,
        .handleTypes = VK_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD_BIT,
    };
    const VkBufferCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
        .pNext = is_exportable(buffer) ? &external : NULL,
        .size = buffer->capacity,
        .usage = VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT |
                 (buffer->placement == GS_LOCAL ? in_shaders : 0),
        .sharingMode = gs_has_transfer_family(adapter) ? VK_SHARING_MODE_CONCURRENT
                                                       : VK_SHARING_MODE_EXCLUSIVE,
        .queueFamilyIndexCount = 2,
        .pQueueFamilyIndices = families,
    };
    VkBuffer handle = NULL;
    GS_TRY(
        gs_check(gs_vk.vkCreateBuffer(context->handle, &info, NULL, &handle), "create a buffer"));
    buffer->handle = handle;
    return GS_OK;
}

static gs_status attach_memory(gs_buffer *buffer) {
    VkDevice device = buffer->context->handle;
    VkMemoryRequirements needs;
    gs_vk.vkGetBufferMemoryRequirements(device, buffer->handle, &needs);
    uint32_t type = 0;
    const VkMemoryPropertyFlags properties =
        choose_memory_type(buffer, needs.memoryTypeBits, &type);

    const VkMemoryDedicatedAllocateInfo dedicated = {
        .sType = VK_STRUCTURE_TYPE_MEMORY_DEDICATED_ALLOCATE_INFO,
        .buffer = buffer->handle,
    };
    const VkExportMemoryAllocateInfo exported = {
        .sType = VK_STRUCTURE_TYPE_EXPORT_MEMORY_ALLOCATE_INFO,
        .pNext = &dedicated,
        .handleTypes = VK_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD_BIT,
    };
    const VkMemoryAllocateFlagsInfo flags = {
        .sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO,
        .pNext = is_exportable(buffer) ? &exported : NULL,
        .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT,
    };
    const VkMemoryAllocateInfo info = {
        .sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
        .pNext = buffer->placement == GS_LOCAL ? &flags : NULL,
        .allocationSize = needs.size,
        .memoryTypeIndex = type,
    };
    VkDeviceMemory allocation = NULL;
    GS_TRY(gs_check(gs_vk.vkAllocateMemory(device, &info, NULL, &allocation), "allocate a buffer"));
    buffer->allocation = allocation;
    GS_TRY(
        gs_check(gs_vk.vkBindBufferMemory(device, buffer->handle, allocation, 0), "bind a buffer"));

    const VkBufferDeviceAddressInfo address = {
        .sType = VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO,
        .buffer = buffer->handle,
    };
    if (buffer->placement == GS_LOCAL) {
        buffer->address = gs_vk.vkGetBufferDeviceAddress(device, &address);
    }
    void *mapped = NULL;
    if (properties & VISIBLE) {
        GS_TRY(gs_check(gs_vk.vkMapMemory(device, allocation, 0, VK_WHOLE_SIZE, 0, &mapped),
                        "map a buffer"));
    }
    buffer->is_coherent = properties & COHERENT;
    buffer->mapped = mapped;
    return GS_OK;
}

gs_status gs_buffer_create(gs_context *context, gs_placement placement, size_t capacity,
                           gs_buffer **buffer) {
    gs_buffer *created = malloc(sizeof *created);
    if (!created) {
        return gs_out_of_host_memory("create a buffer");
    }
    *created = (gs_buffer){.context = context, .placement = placement, .capacity = capacity};
    gs_status status = GS_OK;
    if (context->allocations++ >= context->adapter->max_allocations) {
        status = gs_fail(GS_OUT_OF_MEMORY, "the device's driver allows only %u allocations at once",
                         context->adapter->max_allocations);
    }
    status = status ? status : create_handle(created);
    status = status ? status : attach_memory(created);
    if (status != GS_OK) {
        gs_buffer_destroy(created);
        return status;
    }
    *buffer = created;
    return GS_OK;
}

void gs_buffer_destroy(gs_buffer *buffer) {
    gs_context *context = buffer->context;
    const bool waits =
        buffer->placement == GS_LOCAL && (context->adapter->quirks & GS_FREES_ONLY_WHEN_IDLE);
    if (waits) {
        gs_lock(&context->compute.lock);
        (void)gs_vk.vkQueueWaitIdle(context->compute.handle); // A lost device is idle too.
    }
    gs_vk.vkDestroyBuffer(context->handle, buffer->handle, NULL);
    gs_vk.vkFreeMemory(context->handle, buffer->allocation, NULL);
    if (waits) {
        gs_unlock(&context->compute.lock);
    }
    context->allocations--;
    free(buffer);
}

gs_status gs_buffer_export(const gs_buffer *buffer, int *file, size_t *allocation_size) {
    VkDevice device = buffer->context->handle;
    VkMemoryRequirements needs;
    gs_vk.vkGetBufferMemoryRequirements(device, buffer->handle, &needs);
    *allocation_size = needs.size;
    const VkMemoryGetFdInfoKHR info = {
        .sType = VK_STRUCTURE_TYPE_MEMORY_GET_FD_INFO_KHR,
        .memory = buffer->allocation,
        .handleType = VK_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD_BIT,
    };
    return gs_check(gs_vk.vkGetMemoryFdKHR(device, &info, file), "export a buffer");
}

static gs_status maintain_cache(const gs_buffer *buffer, size_t bytes,
                                PFN_vkFlushMappedMemoryRanges maintain) {
    if (buffer->is_coherent) {
        return GS_OK;
    }
    const size_t whole_atoms = gs_round_up(bytes, buffer->context->adapter->atom_bytes);
    const VkMappedMemoryRange range = {
        .sType = VK_STRUCTURE_TYPE_MAPPED_MEMORY_RANGE,
        .memory = buffer->allocation,
        .size = whole_atoms < buffer->capacity ? whole_atoms : VK_WHOLE_SIZE,
    };
    return gs_check(maintain(buffer->context->handle, 1, &range), "share a buffer with the host");
}

gs_status gs_buffer_flush(const gs_buffer *buffer, size_t bytes) {
    return maintain_cache(buffer, bytes, gs_vk.vkFlushMappedMemoryRanges);
}

gs_status gs_buffer_invalidate(const gs_buffer *buffer, size_t bytes) {
    return maintain_cache(buffer, bytes, gs_vk.vkInvalidateMappedMemoryRanges);
}
