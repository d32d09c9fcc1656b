#include "vulkan/driver/memory.h"

#include "system/arithmetic.h"

enum {
    MAX_SPARES = 256,
    SMALLEST_CAPACITY = 256,
};

static const VkMemoryPropertyFlags host_coherent =
    VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;

void gs_memory_init_local(gs_memory *memory, gs_context *context, uint64_t limit) {
    const gs_adapter *adapter = context->adapter;
    const size_t size = adapter->info->memory_size;
    *memory = (gs_memory){
        .context = context,
        .lock = GS_MUTEX_INIT,
        .required = VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT,
        .preferred =
            adapter->shares_host_memory ? host_coherent | VK_MEMORY_PROPERTY_HOST_CACHED_BIT : 0,
        .limit = limit ? gs_min(limit, size) : size,
        .spare_limit = size / 4,
    };
}

void gs_memory_init_pinned(gs_memory *memory, gs_context *context) {
    *memory = (gs_memory){
        .context = context,
        .lock = GS_MUTEX_INIT,
        .required = host_coherent,
        // Reading uncached memory is many times slower.
        .preferred = VK_MEMORY_PROPERTY_HOST_CACHED_BIT,
        .limit = SIZE_MAX,
        .spare_limit = GS_PINNED_BYTES_KEPT,
    };
}

static void destroy_buffer(gs_buffer *buffer) {
    gs_context *context = buffer->memory->context;
    gs_vk.vkDestroyBuffer(context->handle, buffer->handle, NULL);
    gs_vk.vkFreeMemory(context->handle, buffer->allocation, NULL);
    context->allocations--;
    free(buffer);
}

// Drivers list the types with fewer properties, and the faster ones, first.
static int find_memory_type(const gs_adapter *adapter, uint32_t allowed,
                            VkMemoryPropertyFlags properties) {
    for (uint32_t type = 0; type < adapter->memory.memoryTypeCount; type++) {
        const VkMemoryPropertyFlags present = adapter->memory.memoryTypes[type].propertyFlags;
        if ((allowed >> type & 1U) && (present & properties) == properties) {
            return (int)type;
        }
    }
    return -1;
}

static gs_status create_handle(gs_buffer *buffer) {
    const gs_context *context = buffer->memory->context;
    const gs_adapter *adapter = context->adapter;
    const uint32_t families[] = {adapter->compute_family, adapter->transfer_family};
    const VkBufferCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
        .size = buffer->capacity,
        .usage = VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT |
                 VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT,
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
    const gs_memory *memory = buffer->memory;
    const gs_adapter *adapter = memory->context->adapter;
    VkDevice device = memory->context->handle;
    VkMemoryRequirements needs;
    gs_vk.vkGetBufferMemoryRequirements(device, buffer->handle, &needs);
    VkMemoryPropertyFlags properties = memory->required | memory->preferred;
    if (find_memory_type(adapter, needs.memoryTypeBits, properties) < 0) {
        properties = memory->required; // Vulkan promises such a type for every buffer.
    }

    const VkMemoryAllocateFlagsInfo flags = {
        .sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO,
        .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT,
    };
    const VkMemoryAllocateInfo info = {
        .sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
        .pNext = &flags,
        .allocationSize = needs.size,
        .memoryTypeIndex = (uint32_t)find_memory_type(adapter, needs.memoryTypeBits, properties),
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
    buffer->address = gs_vk.vkGetBufferDeviceAddress(device, &address);
    void *mapped = NULL;
    if (properties & VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT) {
        GS_TRY(gs_check(gs_vk.vkMapMemory(device, allocation, 0, buffer->capacity, 0, &mapped),
                        "map a buffer"));
    }
    buffer->mapped = mapped;
    return GS_OK;
}

static gs_status create_buffer(gs_memory *memory, size_t capacity, gs_buffer **buffer) {
    gs_context *context = memory->context;
    gs_buffer *created = malloc(sizeof *created);
    if (!created) {
        return gs_out_of_host_memory("create a buffer");
    }
    *created = (gs_buffer){.memory = memory, .capacity = capacity};
    gs_status status = GS_OK;
    if (context->allocations++ >= context->adapter->max_allocations) {
        status = gs_fail(GS_OUT_OF_MEMORY, "the device's driver allows only %u allocations at once",
                         context->adapter->max_allocations);
    }
    status = status ? status : create_handle(created);
    status = status ? status : attach_memory(created);
    if (status != GS_OK) {
        destroy_buffer(created);
        return status;
    }
    *buffer = created;
    return GS_OK;
}

// Keeps the most recently released spares that fit in `bytes`. The caller holds the lock.
static void trim_spares(gs_memory *memory, size_t bytes) {
    size_t kept_bytes = 0;
    size_t kept_count = 0;
    for (gs_buffer **link = &memory->spares; *link;) {
        gs_buffer *spare = *link;
        if (kept_bytes + spare->capacity <= bytes && kept_count < MAX_SPARES) {
            kept_bytes += spare->capacity;
            kept_count++;
            link = &spare->next_spare;
        } else {
            *link = spare->next_spare;
            destroy_buffer(spare);
        }
    }
    memory->spare = kept_bytes;
}

static gs_buffer *take_spare(gs_memory *memory, size_t capacity) {
    for (gs_buffer **link = &memory->spares; *link; link = &(*link)->next_spare) {
        gs_buffer *spare = *link;
        if (spare->capacity == capacity) {
            *link = spare->next_spare;
            memory->spare -= capacity;
            return spare;
        }
    }
    return NULL;
}

// Rounds up by at most 1/32, so that buffers of nearly the same size can stand in for each other.
static size_t capacity_for(size_t size) {
    size_t granule = SMALLEST_CAPACITY;
    while (granule * 64 <= size) {
        granule *= 2;
    }
    return gs_round_up(gs_max(size, 1), granule);
}

static gs_status acquire_locked(gs_memory *memory, size_t size, gs_buffer **buffer) {
    const size_t room = memory->limit - memory->live;
    const size_t largest = gs_min(memory->context->adapter->info->max_allocation_size, room);
    const size_t capacity = gs_min(capacity_for(size), largest / 16 * 16);
    if (capacity < gs_max(size, 1)) {
        return gs_fail(GS_OUT_OF_MEMORY,
                       "%zu bytes of device memory were needed, with %zu in use, but the limit "
                       "(the device's size, or GPUSORT_MEMORY_LIMIT) is %zu",
                       size, (size_t)memory->live, memory->limit);
    }
    *buffer = take_spare(memory, capacity);
    if (!*buffer) {
        trim_spares(memory, room - capacity);
        gs_status status = create_buffer(memory, capacity, buffer);
        if (status == GS_OUT_OF_MEMORY && memory->spares) {
            trim_spares(memory, 0);
            status = create_buffer(memory, capacity, buffer);
        }
        GS_TRY(status);
    }
    (*buffer)->size = size;
    memory->live += capacity;
    memory->peak = gs_max(memory->peak, memory->live);
    return GS_OK;
}

gs_status gs_memory_acquire(gs_memory *memory, size_t size, gs_buffer **buffer) {
    GS_TRY(gs_check_context(memory->context));
    const size_t largest = memory->context->adapter->info->max_allocation_size;
    if (size > largest) {
        return gs_fail(GS_OUT_OF_MEMORY,
                       "%zu bytes of device memory were needed in one allocation, but the device "
                       "allows only %zu",
                       size, largest);
    }
    gs_lock(&memory->lock);
    const gs_status status = acquire_locked(memory, size, buffer);
    gs_unlock(&memory->lock);
    return status;
}

void gs_buffer_release(gs_buffer *buffer) {
    if (!buffer || gs_vulkan_is_inherited()) {
        return;
    }
    gs_memory *memory = buffer->memory;
    gs_lock(&memory->lock);
    memory->live -= buffer->capacity;
    buffer->next_spare = memory->spares;
    memory->spares = buffer;
    trim_spares(memory, memory->spare_limit);
    gs_unlock(&memory->lock);
}

void gs_memory_free_spares(gs_memory *memory) {
    gs_lock(&memory->lock);
    trim_spares(memory, 0);
    memory->peak = (size_t)memory->live;
    gs_unlock(&memory->lock);
}
