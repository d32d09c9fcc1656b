#include "vulkan/memory.h"

#include "common/arithmetic.h"
#include "vulkan/device.h"

enum {
    MAX_SPARES = 256,
    SMALLEST_CAPACITY = 256,
};

static const VkMemoryPropertyFlags host_coherent =
    VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;

void gs_memory_init_local(gs_memory *memory, gs_device *device, uint64_t limit) {
    const gs_adapter *adapter = device->adapter;
    const size_t size = adapter->info->memory_size;
    *memory = (gs_memory){
        .device = device,
        .required = VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT,
        .preferred =
            adapter->shares_host_memory ? host_coherent | VK_MEMORY_PROPERTY_HOST_CACHED_BIT : 0,
        .limit = limit ? gs_min(limit, size) : size,
        .spare_limit = size / 4,
    };
    pthread_mutex_init(&memory->lock, NULL);
}

void gs_memory_init_pinned(gs_memory *memory, gs_device *device) {
    *memory = (gs_memory){
        .device = device,
        .required = host_coherent,
        // Reading uncached memory is many times slower.
        .preferred = VK_MEMORY_PROPERTY_HOST_CACHED_BIT,
        .limit = SIZE_MAX,
        .spare_limit = GS_PINNED_BYTES_KEPT,
    };
    pthread_mutex_init(&memory->lock, NULL);
}

static void destroy_buffer(gs_buffer *buffer) {
    gs_device *device = gs_device_of(buffer);
    gs_vk.vkDestroyBuffer(device->handle, buffer->handle, NULL);
    gs_vk.vkFreeMemory(device->handle, buffer->allocation, NULL);
    device->allocations--;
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
    const gs_device *device = gs_device_of(buffer);
    const gs_adapter *adapter = device->adapter;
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
    GS_TRY(gs_check(gs_vk.vkCreateBuffer(device->handle, &info, NULL, &handle), "create a buffer"));
    buffer->handle = handle;
    return GS_OK;
}

static gs_status attach_memory(gs_buffer *buffer) {
    const gs_memory *memory = buffer->memory;
    const gs_adapter *adapter = memory->device->adapter;
    VkDevice device = memory->device->handle;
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
    gs_device *device = memory->device;
    gs_buffer *created = malloc(sizeof *created);
    if (!created) {
        return gs_out_of_host_memory("create a buffer");
    }
    *created = (gs_buffer){.memory = memory, .capacity = capacity};
    gs_status status = GS_OK;
    if (device->allocations++ >= device->adapter->max_allocations) {
        status = gs_fail(GS_OUT_OF_MEMORY, "the device's driver allows only %u allocations at once",
                         device->adapter->max_allocations);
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
    const size_t largest = gs_min(memory->device->adapter->info->max_allocation_size, room);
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
    GS_TRY(gs_check_device(memory->device));
    const size_t largest = memory->device->adapter->info->max_allocation_size;
    if (size > largest) {
        return gs_fail(GS_OUT_OF_MEMORY,
                       "%zu bytes of device memory were needed in one allocation, but the device "
                       "allows only %zu",
                       size, largest);
    }
    pthread_mutex_lock(&memory->lock);
    const gs_status status = acquire_locked(memory, size, buffer);
    pthread_mutex_unlock(&memory->lock);
    return status;
}

gs_status gs_buffer_acquire(gs_device *device, size_t size, gs_buffer **buffer) {
    return gs_memory_acquire(&device->local, size, buffer);
}

void gs_buffer_release(gs_buffer *buffer) {
    if (!buffer || gs_vulkan_is_inherited()) {
        return;
    }
    gs_memory *memory = buffer->memory;
    pthread_mutex_lock(&memory->lock);
    memory->live -= buffer->capacity;
    buffer->next_spare = memory->spares;
    memory->spares = buffer;
    trim_spares(memory, memory->spare_limit);
    pthread_mutex_unlock(&memory->lock);
}

void gs_memory_free_spares(gs_memory *memory) {
    pthread_mutex_lock(&memory->lock);
    trim_spares(memory, 0);
    memory->peak = (size_t)memory->live;
    pthread_mutex_unlock(&memory->lock);
}

void gs_memory_destroy(gs_memory *memory) {
    gs_memory_free_spares(memory);
    pthread_mutex_destroy(&memory->lock);
}
