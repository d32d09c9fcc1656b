// A libvulkan.so.1 that passes every call to the real loader, but poses as another driver and
// notes how it is used. conftest.py sets and reads the variables through ctypes.
#include "vulkan/driver/declarations.h"

#include <dlfcn.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

// NOLINTBEGIN(misc-use-internal-linkage)
// What to pose as. 0 leaves the real answer.
int64_t vendor_id, driver_id, driver_version, device_type;
int64_t least_lanes, most_lanes, takes_no_subgroup_size;
int64_t max_buffer_size, max_workgroup_size, shared_memory_size, heap_budget;
int64_t is_cached_or_coherent; // Memory type 0 is coherent, and 1 is cached.
int64_t drops_dispatches, drops_shuffling_dispatches;
int64_t nanoseconds_per_group;
_Atomic int64_t holds_compilers, holds_first_dispatches;
_Atomic int64_t never_answers; // Every wait for a fence times out.

// What happened.
_Atomic int64_t busy_frees, replays, overlapping_compilations, held;
_Atomic int64_t shuffling_pipelines, lanes_asked_for, wide_integer_shaders;
_Atomic int64_t uncached_allocations, exportable_allocations, addressable_buffers, largest_buffer;
_Atomic int64_t flushes, invalidations, misaligned_ranges;
_Atomic int64_t submissions, most_groups;
// NOLINTEND(misc-use-internal-linkage)

enum {
    ATOM = 256,
    SLOTS = 4096,
    INT64_CAPABILITY = 11,
};

// What the mock knows of a Vulkan object. The tests that read it submit from one thread.
typedef struct note {
    const void *_Atomic handle;
    int64_t groups; // Recorded in a command buffer, or running under a fence.
    bool was_submitted;
    bool shuffles;       // A pipeline does, or the one bound in a command buffer.
    bool is_addressable; // Memory.
    bool is_exportable;
    // Cached memory: the host sees `cache`, and only flushes and invalidations reach the device's.
    char *cache;
    char *device_side;
    size_t size;
} note;

static note notes[SLOTS];
static PFN_vkGetInstanceProcAddr find;
static VkInstance instance;
static atomic_int compiling;
static atomic_int running;

#ifndef REAL_LOADER
#define REAL_LOADER "/usr/lib/x86_64-linux-gnu/libvulkan.so.1"
#endif

#define REAL(name) ((PFN_##name)find(instance, #name))

static note *note_of(const void *handle) {
    for (size_t i = (uintptr_t)handle / 16;; i++) {
        const void *found = NULL;
        if (atomic_compare_exchange_strong(&notes[i % SLOTS].handle, &found, handle) ||
            found == handle) {
            return &notes[i % SLOTS];
        }
    }
}

static void *in_chain(void *chain, VkStructureType type) {
    struct {
        VkStructureType sType;
        void *pNext;
    } *link = chain;
    while (link && link->sType != type) {
        link = link->pNext;
    }
    return link;
}

static void nap(int64_t nanoseconds) {
    nanosleep(&(struct timespec){nanoseconds / 1000000000, nanoseconds % 1000000000}, NULL);
}

static void hold_while(const _Atomic int64_t *condition) {
    held += *condition != 0;
    while (*condition) {
        nap(1000000);
    }
}

// Describing the device

static void pose(VkPhysicalDeviceProperties *it) {
    it->vendorID = vendor_id ? vendor_id : it->vendorID;
    it->driverVersion = driver_version ? driver_version : it->driverVersion;
    it->deviceType = device_type ? (int)device_type : it->deviceType;
    it->limits.nonCoherentAtomSize = ATOM;
    if (max_workgroup_size) {
        it->limits.maxComputeWorkGroupInvocations = (uint32_t)max_workgroup_size;
    }
    if (shared_memory_size) {
        it->limits.maxComputeSharedMemorySize = (uint32_t)shared_memory_size;
    }
}

static void mock_vkGetPhysicalDeviceProperties(VkPhysicalDevice device,
                                               VkPhysicalDeviceProperties *properties) {
    REAL(vkGetPhysicalDeviceProperties)(device, properties);
    pose(properties);
}

static void mock_vkGetPhysicalDeviceProperties2(VkPhysicalDevice device,
                                                VkPhysicalDeviceProperties2 *chain) {
    REAL(vkGetPhysicalDeviceProperties2)(device, chain);
    pose(&chain->properties);
    VkPhysicalDeviceDriverProperties *driver =
        in_chain(chain, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRIVER_PROPERTIES);
    VkPhysicalDeviceSubgroupSizeControlProperties *sizes =
        in_chain(chain, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_SIZE_CONTROL_PROPERTIES);
    VkPhysicalDeviceMaintenance4Properties *buffers =
        in_chain(chain, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MAINTENANCE_4_PROPERTIES);
    VkPhysicalDeviceVulkan11Properties *ids =
        in_chain(chain, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_PROPERTIES);
    if (ids) {
        memset(ids->deviceUUID, 1, sizeof ids->deviceUUID); // As mock_cuda.c's second device.
    }
    if (driver && driver_id) {
        driver->driverID = (VkDriverId)driver_id;
    }
    if (sizes) {
        sizes->minSubgroupSize = least_lanes ? least_lanes : sizes->minSubgroupSize;
        sizes->maxSubgroupSize = most_lanes ? most_lanes : sizes->maxSubgroupSize;
        sizes->requiredSubgroupSizeStages *= !takes_no_subgroup_size;
    }
    if (buffers && max_buffer_size) {
        buffers->maxBufferSize = max_buffer_size;
    }
}

static VkResult mock_vkEnumerateDeviceExtensionProperties(VkPhysicalDevice device,
                                                          const char *layer, uint32_t *count,
                                                          VkExtensionProperties *extensions) {
    const VkResult result =
        REAL(vkEnumerateDeviceExtensionProperties)(device, layer, count, extensions);
    if (extensions && heap_budget) {
        extensions[*count] = (VkExtensionProperties){VK_EXT_MEMORY_BUDGET_EXTENSION_NAME, 1};
    }
    *count += heap_budget != 0;
    return result;
}

static void mock_vkGetPhysicalDeviceMemoryProperties2(VkPhysicalDevice device,
                                                      VkPhysicalDeviceMemoryProperties2 *chain) {
    REAL(vkGetPhysicalDeviceMemoryProperties2)(device, chain);
    VkPhysicalDeviceMemoryBudgetPropertiesEXT *heaps =
        in_chain(chain, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MEMORY_BUDGET_PROPERTIES_EXT);
    if (heaps && heap_budget) {
        heaps->heapBudget[0] = heap_budget;
        heaps->heapUsage[0] = 0;
    }
}

// Memory. The real driver has one type, with every property.

static void mock_vkGetPhysicalDeviceMemoryProperties(VkPhysicalDevice device,
                                                     VkPhysicalDeviceMemoryProperties *memory) {
    REAL(vkGetPhysicalDeviceMemoryProperties)(device, memory);
    if (is_cached_or_coherent) {
        memory->memoryTypeCount = 2;
        memory->memoryTypes[1] = memory->memoryTypes[0];
        memory->memoryTypes[0].propertyFlags &= ~VK_MEMORY_PROPERTY_HOST_CACHED_BIT;
        memory->memoryTypes[1].propertyFlags &= ~VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
    }
}

static void mock_vkGetBufferMemoryRequirements(VkDevice device, VkBuffer buffer,
                                               VkMemoryRequirements *needs) {
    REAL(vkGetBufferMemoryRequirements)(device, buffer, needs);
    needs->memoryTypeBits |= is_cached_or_coherent ? 2 : 0;
}

static VkResult mock_vkCreateBuffer(VkDevice device, const VkBufferCreateInfo *info,
                                    const VkAllocationCallbacks *allocator, VkBuffer *buffer) {
    if (info->usage & VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT) {
        addressable_buffers++;
        largest_buffer =
            (int64_t)info->size > largest_buffer ? (int64_t)info->size : largest_buffer;
    }
    return REAL(vkCreateBuffer)(device, info, allocator, buffer);
}

static VkResult mock_vkAllocateMemory(VkDevice device, const VkMemoryAllocateInfo *info,
                                      const VkAllocationCallbacks *allocator,
                                      VkDeviceMemory *memory) {
    VkMemoryAllocateInfo real = *info;
    real.memoryTypeIndex = 0;
    const VkResult result = REAL(vkAllocateMemory)(device, &real, allocator, memory);
    note *it = note_of(*memory);
    it->is_addressable = info->pNext;
    it->is_exportable = in_chain(&real, VK_STRUCTURE_TYPE_EXPORT_MEMORY_ALLOCATE_INFO) &&
                        in_chain(&real, VK_STRUCTURE_TYPE_MEMORY_DEDICATED_ALLOCATE_INFO);
    exportable_allocations += it->is_exportable;
    it->size = info->allocationSize;
    it->cache = info->memoryTypeIndex == 1 ? calloc(1, it->size) : NULL;
    uncached_allocations += is_cached_or_coherent && !it->cache;
    return result;
}

static void mock_vkFreeMemory(VkDevice device, VkDeviceMemory memory,
                              const VkAllocationCallbacks *allocator) {
    busy_frees += note_of(memory)->is_addressable && running > 0;
    free(note_of(memory)->cache);
    REAL(vkFreeMemory)(device, memory, allocator);
}

static VkResult mock_vkMapMemory(VkDevice device, VkDeviceMemory memory, VkDeviceSize offset,
                                 VkDeviceSize size, VkMemoryMapFlags flags, void **data) {
    const VkResult result = REAL(vkMapMemory)(device, memory, offset, size, flags, data);
    note *it = note_of(memory);
    it->device_side = *data;
    *data = it->cache ? it->cache : *data;
    return result;
}

// The file holds the memory's address on the host, for mock_cuda.c.
static VkResult mock_vkGetMemoryFdKHR(VkDevice device, const VkMemoryGetFdInfoKHR *info,
                                      int *file) {
    (void)device;
    const note *it = note_of(info->memory);
    int ends[2];
    if (!it->is_exportable || pipe(ends) != 0 ||
        write(ends[1], (const void *)&it->device_side, sizeof it->device_side) < 0) {
        return VK_ERROR_TOO_MANY_OBJECTS;
    }
    close(ends[1]);
    *file = ends[0];
    return VK_SUCCESS;
}

static size_t bytes_in(const VkMappedMemoryRange *range) {
    const bool is_whole = range->size == VK_WHOLE_SIZE;
    misaligned_ranges += range->offset != 0 || (!is_whole && range->size % ATOM != 0);
    return is_whole ? note_of(range->memory)->size : range->size;
}

static VkResult mock_vkFlushMappedMemoryRanges(VkDevice device, uint32_t count,
                                               const VkMappedMemoryRange *range) {
    flushes++;
    memcpy(note_of(range->memory)->device_side, note_of(range->memory)->cache, bytes_in(range));
    return REAL(vkFlushMappedMemoryRanges)(device, count, range);
}

static VkResult mock_vkInvalidateMappedMemoryRanges(VkDevice device, uint32_t count,
                                                    const VkMappedMemoryRange *range) {
    invalidations++;
    memcpy(note_of(range->memory)->cache, note_of(range->memory)->device_side, bytes_in(range));
    return REAL(vkInvalidateMappedMemoryRanges)(device, count, range);
}

// Compiling

static VkResult mock_vkCreateShaderModule(VkDevice device, const VkShaderModuleCreateInfo *info,
                                          const VkAllocationCallbacks *allocator,
                                          VkShaderModule *module) {
    // A module starts with five words, and then its capabilities, of two words each.
    for (const uint32_t *word = info->pCode + 5; *word == info->pCode[5]; word += 2) {
        wide_integer_shaders += word[1] == INT64_CAPABILITY;
    }
    return REAL(vkCreateShaderModule)(device, info, allocator, module);
}

static VkResult mock_vkCreateComputePipelines(VkDevice device, VkPipelineCache cache,
                                              uint32_t count,
                                              const VkComputePipelineCreateInfo *info,
                                              const VkAllocationCallbacks *allocator,
                                              VkPipeline *pipeline) {
    overlapping_compilations += compiling++ > 0;
    hold_while(&holds_compilers);
    nap(20000000); // So that compilers which can overlap do.
    const VkPipelineShaderStageRequiredSubgroupSizeCreateInfo *lanes = info->stage.pNext;
    lanes_asked_for = lanes ? lanes->requiredSubgroupSize : lanes_asked_for;
    VkComputePipelineCreateInfo real = *info;
    real.stage.pNext = NULL;
    const VkResult result =
        REAL(vkCreateComputePipelines)(device, cache, count, &real, allocator, pipeline);
    note_of(*pipeline)->shuffles = info->stage.flags;
    shuffling_pipelines += info->stage.flags != 0;
    compiling--;
    return result;
}

// Running. Work counts as running until the host has waited for it.

static VkResult mock_vkBeginCommandBuffer(VkCommandBuffer buffer,
                                          const VkCommandBufferBeginInfo *info) {
    note_of(buffer)->groups = 0;
    note_of(buffer)->was_submitted = false;
    return REAL(vkBeginCommandBuffer)(buffer, info);
}

static void mock_vkCmdBindPipeline(VkCommandBuffer buffer, VkPipelineBindPoint point,
                                   VkPipeline pipeline) {
    note_of(buffer)->shuffles = note_of(pipeline)->shuffles;
    REAL(vkCmdBindPipeline)(buffer, point, pipeline);
}

static void mock_vkCmdDispatch(VkCommandBuffer buffer, uint32_t x, uint32_t y, uint32_t z) {
    note_of(buffer)->groups += x;
    if (!drops_dispatches && !(drops_shuffling_dispatches && note_of(buffer)->shuffles)) {
        REAL(vkCmdDispatch)(buffer, x, y, z);
    }
}

static VkResult mock_vkQueueSubmit(VkQueue queue, uint32_t count, const VkSubmitInfo *info,
                                   VkFence fence) {
    note *commands = note_of(info->pCommandBuffers[0]);
    replays += commands->was_submitted;
    commands->was_submitted = true;
    note_of(fence)->groups = commands->groups;
    running += commands->groups > 0;
    submissions += commands->groups > 0;
    most_groups = commands->groups > most_groups ? commands->groups : most_groups;
    return REAL(vkQueueSubmit)(queue, count, info, fence);
}

static VkResult mock_vkGetFenceStatus(VkDevice device, VkFence fence) {
    const bool is_pending = never_answers || note_of(fence)->groups;
    return is_pending ? VK_NOT_READY : REAL(vkGetFenceStatus)(device, fence);
}

static VkResult mock_vkWaitForFences(VkDevice device, uint32_t count, const VkFence *fence,
                                     VkBool32 all, uint64_t timeout) {
    if (never_answers) {
        note_of(*fence)->groups = 0; // So that vkGetFenceStatus tells the truth afterwards.
        held++;
        nap((int64_t)(timeout / 2));
        return VK_TIMEOUT;
    }
    hold_while(&holds_first_dispatches);
    nap(note_of(*fence)->groups * nanoseconds_per_group);
    running -= note_of(*fence)->groups > 0 && running > 0;
    note_of(*fence)->groups = 0;
    return REAL(vkWaitForFences)(device, count, fence, all, timeout);
}

static VkResult mock_vkQueueWaitIdle(VkQueue queue) {
    running = 0;
    return REAL(vkQueueWaitIdle)(queue);
}

// NOLINTNEXTLINE(misc-use-internal-linkage)
PFN_vkVoidFunction vkGetInstanceProcAddr(VkInstance asked, const char *name) {
    if (!find) {
        find = (PFN_vkGetInstanceProcAddr)dlsym(dlopen(REAL_LOADER, RTLD_NOW),
                                                "vkGetInstanceProcAddr");
    }
    instance = asked;
#define MOCK(function)                                                                             \
    {                                                                                              \
        #function, (PFN_vkVoidFunction)mock_##function                                             \
    }
    static const struct {
        const char *name;
        PFN_vkVoidFunction function;
    } mocks[] = {
        MOCK(vkAllocateMemory),
        MOCK(vkBeginCommandBuffer),
        MOCK(vkCmdBindPipeline),
        MOCK(vkCmdDispatch),
        MOCK(vkCreateBuffer),
        MOCK(vkCreateComputePipelines),
        MOCK(vkCreateShaderModule),
        MOCK(vkEnumerateDeviceExtensionProperties),
        MOCK(vkFlushMappedMemoryRanges),
        MOCK(vkFreeMemory),
        MOCK(vkGetBufferMemoryRequirements),
        MOCK(vkGetFenceStatus),
        MOCK(vkGetMemoryFdKHR),
        MOCK(vkGetPhysicalDeviceMemoryProperties),
        MOCK(vkGetPhysicalDeviceMemoryProperties2),
        MOCK(vkGetPhysicalDeviceProperties),
        MOCK(vkGetPhysicalDeviceProperties2),
        MOCK(vkInvalidateMappedMemoryRanges),
        MOCK(vkMapMemory),
        MOCK(vkQueueSubmit),
        MOCK(vkQueueWaitIdle),
        MOCK(vkWaitForFences),
    };
    for (size_t i = 0; i < sizeof mocks / sizeof *mocks; i++) {
        if (strcmp(name, mocks[i].name) == 0) {
            return mocks[i].function;
        }
    }
    return find(asked, name);
}
