#include "vulkan/driver/memory.h"

#include "system/arithmetic.h"
#include "vulkan/driver/cuda.h"

enum {
    MAX_SPARES = 256,
    SMALLEST_CAPACITY = 256,
    LEAST_ADVISED_ROOM = 1 << 20,    // Smaller batches are slower than going over the advice.
    ADVICE_NANOSECONDS = 1000000000, // Asking is a call into the system, so an answer is kept.
};

void gs_memory_init_local(gs_memory *memory, gs_context *context, uint64_t limit) {
    const size_t size = context->adapter->info->memory_size;
    *memory = (gs_memory){
        .context = context,
        .placement = GS_LOCAL,
        .limit = limit ? gs_min(limit, size) : size,
        .spare_limit = size / 4,
        .lock = GS_MUTEX_INIT,
        .advised = SIZE_MAX,
    };
}

void gs_memory_init_pinned(gs_memory *memory, gs_context *context) {
    *memory = (gs_memory){
        .context = context,
        .placement = GS_PINNED,
        .limit = SIZE_MAX,
        .spare_limit = GS_PINNED_BYTES_KEPT,
        .lock = GS_MUTEX_INIT,
        .advised = SIZE_MAX,
    };
}

// Other programs take their share of the heap. Past what is left, allocations may fail or be slow.
static void renew_advice(gs_memory *memory) {
    const gs_adapter *adapter = memory->context->adapter;
    const uint64_t now = gs_nanoseconds();
    if (memory->placement != GS_LOCAL || !adapter->reports_budget ||
        (memory->advised_at && now - memory->advised_at < ADVICE_NANOSECONDS)) {
        return;
    }
    VkPhysicalDeviceMemoryBudgetPropertiesEXT heaps = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MEMORY_BUDGET_PROPERTIES_EXT,
    };
    VkPhysicalDeviceMemoryProperties2 chain = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MEMORY_PROPERTIES_2,
        .pNext = &heaps,
    };
    gs_vk.vkGetPhysicalDeviceMemoryProperties2(adapter->handle, &chain);
    const size_t budget = heaps.heapBudget[adapter->local_heap];
    const size_t used = heaps.heapUsage[adapter->local_heap];
    const size_t used_by_others =
        used - gs_min(used, memory->live + memory->spare + memory->retired);
    memory->advised = budget - gs_min(budget, used_by_others);
    memory->advised_at = now;
}

// What more may be live, within both the limit and the advice. The caller holds the lock.
static size_t advised_room(gs_memory *memory) {
    renew_advice(memory);
    const size_t room = memory->advised - gs_min(memory->advised, memory->live);
    return gs_min(gs_max(room, LEAST_ADVISED_ROOM), memory->limit - memory->live);
}

size_t gs_memory_budget(gs_memory *memory) {
    gs_lock(&memory->lock);
    const size_t room = advised_room(memory);
    gs_unlock(&memory->lock);
    return room / 4 * 3;
}

static void evict(gs_memory *memory, gs_buffer *spare) {
    if (spare->cuda_memory) {
        spare->next_spare = memory->retirees;
        memory->retirees = spare;
        memory->retired += spare->capacity;
    } else {
        gs_buffer_destroy(spare);
    }
}

// Keeps the most recently released spares that fit in `bytes`. The caller holds the lock.
static void trim_spares(gs_memory *memory, size_t bytes) {
    if (memory->context->abandoned) {
        return;
    }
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
            memory->spare -= spare->capacity;
            evict(memory, spare);
        }
    }
}

// The caller does not hold the lock.
static void free_retirees(gs_memory *memory) {
    gs_lock(&memory->lock);
    gs_buffer *next = memory->retirees;
    memory->retirees = NULL;
    memory->retired = 0;
    gs_unlock(&memory->lock);
    while (next) {
        gs_buffer *retiree = next;
        next = retiree->next_spare;
        gs_cuda_unmap(retiree);
        gs_buffer_destroy(retiree);
    }
}

static gs_buffer *take_spare(gs_memory *memory, size_t capacity, bool was_lent) {
    for (gs_buffer **link = &memory->spares; *link; link = &(*link)->next_spare) {
        gs_buffer *spare = *link;
        if (spare->capacity == capacity && spare->is_lent == was_lent) {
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

// Evicts spares to make room. The caller holds the lock, so if the room is taken by retired
// buffers this fails, for the caller to free them and try again.
static gs_status allocate(gs_memory *memory, size_t capacity, gs_buffer **buffer) {
    const size_t room_for_spares = gs_max(advised_room(memory), capacity) - capacity;
    trim_spares(memory, room_for_spares);
    if (memory->retired && memory->spare + memory->retired > room_for_spares) {
        return gs_fail(GS_OUT_OF_MEMORY, "device memory is still mapped into CUDA");
    }
    gs_status status = gs_buffer_create(memory->context, memory->placement, capacity, buffer);
    if (status == GS_OUT_OF_MEMORY && memory->spares) {
        trim_spares(memory, 0);
        status = gs_buffer_create(memory->context, memory->placement, capacity, buffer);
    }
    return status;
}

static gs_status acquire_locked(gs_memory *memory, size_t size, bool takes_lent,
                                gs_buffer **buffer) {
    // Checked under the lock, since a call releases its buffers just after it abandons their work.
    GS_TRY(gs_check_context(memory->context));
    const size_t room = memory->limit - memory->live;
    const size_t largest = gs_min(memory->context->adapter->info->max_allocation_size, room);
    const size_t capacity = gs_min(capacity_for(size), largest / 16 * 16);
    if (capacity < gs_max(size, 1)) {
        return gs_fail(GS_OUT_OF_MEMORY,
                       "%zu bytes of device memory were needed, with %zu in use, but the limit "
                       "(the device's size, or GPUSORT_MEMORY_LIMIT) is %zu",
                       size, (size_t)memory->live, memory->limit);
    }
    gs_buffer *found = takes_lent ? take_spare(memory, capacity, true) : NULL;
    found = found ? found : take_spare(memory, capacity, false);
    GS_TRY(found ? GS_OK : allocate(memory, capacity, &found));
    found->memory = memory;
    found->size = size;
    memory->live += capacity;
    memory->peak = gs_max(memory->peak, memory->live);
    *buffer = found;
    return GS_OK;
}

static gs_status acquire(gs_memory *memory, size_t size, bool takes_lent, gs_buffer **buffer) {
    GS_TRY(gs_check_process()); // A forked child may have inherited the lock while it was held.
    const size_t largest = memory->context->adapter->info->max_allocation_size;
    if (size > largest) {
        return gs_fail(GS_OUT_OF_MEMORY,
                       "%zu bytes of device memory were needed in one allocation, but the device "
                       "allows only %zu",
                       size, largest);
    }
    gs_status status = GS_OK;
    bool has_retirees = false;
    do {
        gs_lock(&memory->lock);
        status = acquire_locked(memory, size, takes_lent, buffer);
        has_retirees = memory->retirees;
        gs_unlock(&memory->lock);
        if (has_retirees && (takes_lent || status == GS_OUT_OF_MEMORY)) {
            free_retirees(memory);
        }
    } while (status == GS_OUT_OF_MEMORY && has_retirees);
    return status;
}

gs_status gs_memory_acquire(gs_memory *memory, size_t size, gs_buffer **buffer) {
    return acquire(memory, size, false, buffer);
}

gs_status gs_memory_acquire_lendable(gs_memory *memory, size_t size, gs_buffer **buffer) {
    gs_buffer *acquired = NULL;
    gs_status status = acquire(memory, size, true, &acquired);
    if (!acquired) {
        return status;
    }
    // A borrower gives a buffer back as soon as it has queued its last kernel on it.
    status = gs_cuda_wait(acquired);
    if (status != GS_OK) {
        gs_buffer_release(acquired);
        return status;
    }
    acquired->is_lent = false;
    *buffer = acquired;
    return GS_OK;
}

void gs_buffer_release(gs_buffer *buffer) {
    if (!buffer || gs_vulkan_is_inherited()) {
        return;
    }
    gs_memory *memory = buffer->memory;
    gs_lock(&memory->lock);
    memory->live -= buffer->capacity;
    memory->spare += buffer->capacity;
    buffer->next_spare = memory->spares;
    memory->spares = buffer;
    trim_spares(memory,
                gs_min(memory->spare_limit, gs_max(memory->advised, memory->live) - memory->live));
    gs_unlock(&memory->lock);
}

void gs_memory_free_spares(gs_memory *memory) {
    gs_lock(&memory->lock);
    trim_spares(memory, 0);
    memory->peak = (size_t)memory->live;
    gs_unlock(&memory->lock);
    free_retirees(memory);
}
