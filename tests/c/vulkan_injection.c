#include "vulkan_injection.h"

#include "system/cancel.h"
#include "vulkan/driver/loader.h"

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

static gs_vulkan_functions real;
static _Atomic fault armed = FAULT_KINDS;
static atomic_long countdown;
static atomic_long live;
static atomic_long submitted;
static atomic_long dispatches;

void arm(fault kind, long spared) {
    countdown = spared;
    armed = kind;
}

bool disarm(void) {
    armed = FAULT_KINDS;
    return countdown < 0;
}

long live_resources(void) {
    return live;
}

long recorded_dispatches(void) {
    return dispatches;
}

long submissions(void) {
    return submitted;
}

bool strikes(fault kind) {
    if (armed != kind) {
        return false;
    }
    const long left = atomic_fetch_sub(&countdown, 1);
    return kind == SILENT_LOSS ? left <= 0 : left == 0;
}

static void *counted(void *allocation) {
    live += allocation != NULL;
    return allocation;
}

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,misc-use-internal-linkage)
bool __real_gs_should_stop(gs_cancel *cancel, unsigned worker);
void *__real_malloc(size_t size);
void *__real_calloc(size_t count, size_t size);
int __real_posix_memalign(void **memory, size_t alignment, size_t size);
void __real_free(void *memory);
int __real_pthread_create(pthread_t *thread, const pthread_attr_t *options, void *(*run)(void *),
                          void *argument);

// Makes every poll due, so that a call can be stopped at any of them.
bool __wrap_gs_should_stop(gs_cancel *cancel, unsigned worker) {
    if (cancel && worker == 0) {
        cancel->next_poll = 1;
    }
    return __real_gs_should_stop(cancel, worker);
}

void *__wrap_malloc(size_t size) {
    return strikes(OUT_OF_MEMORY) ? NULL : counted(__real_malloc(size));
}

void *__wrap_calloc(size_t count, size_t size) {
    return strikes(OUT_OF_MEMORY) ? NULL : counted(__real_calloc(count, size));
}

int __wrap_posix_memalign(void **memory, size_t alignment, size_t size) {
    const int error =
        strikes(OUT_OF_MEMORY) ? ENOMEM : __real_posix_memalign(memory, alignment, size);
    live += error == 0;
    return error;
}

void __wrap_free(void *memory) {
    live -= memory != NULL;
    __real_free(memory);
}

int __wrap_pthread_create(pthread_t *thread, const pthread_attr_t *options, void *(*run)(void *),
                          void *argument) {
    return strikes(OUT_OF_MEMORY) ? EAGAIN : __real_pthread_create(thread, options, run, argument);
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,misc-use-internal-linkage)

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and parameter lists.
#define FALLIBLE(name, objects_made, parameters, arguments)                                        \
    static VkResult faulty_##name parameters {                                                     \
        if (strikes(OUT_OF_MEMORY)) {                                                              \
            return VK_ERROR_OUT_OF_HOST_MEMORY;                                                    \
        }                                                                                          \
        live += objects_made;                                                                      \
        return real.name arguments;                                                                \
    }

#define DESTROYER(name, Handle)                                                                    \
    static void faulty_##name(VkDevice d, Handle handle, const VkAllocationCallbacks *a) {         \
        live -= handle != NULL;                                                                    \
        real.name(d, handle, a);                                                                   \
    }

#define OBJECT(create, destroy, Info, Handle)                                                      \
    FALLIBLE(create, 1,                                                                            \
             (VkDevice d, const Info *info, const VkAllocationCallbacks *a, Handle *made),         \
             (d, info, a, made))                                                                   \
    DESTROYER(destroy, Handle)
// NOLINTEND(bugprone-macro-parentheses)

// clang-format off
OBJECT(vkAllocateMemory, vkFreeMemory, VkMemoryAllocateInfo, VkDeviceMemory)
OBJECT(vkCreateBuffer, vkDestroyBuffer, VkBufferCreateInfo, VkBuffer)
OBJECT(vkCreateCommandPool, vkDestroyCommandPool, VkCommandPoolCreateInfo, VkCommandPool)
OBJECT(vkCreateFence, vkDestroyFence, VkFenceCreateInfo, VkFence)
OBJECT(vkCreatePipelineCache, vkDestroyPipelineCache, VkPipelineCacheCreateInfo, VkPipelineCache)
OBJECT(vkCreatePipelineLayout, vkDestroyPipelineLayout, VkPipelineLayoutCreateInfo, VkPipelineLayout)
OBJECT(vkCreateQueryPool, vkDestroyQueryPool, VkQueryPoolCreateInfo, VkQueryPool)
OBJECT(vkCreateShaderModule, vkDestroyShaderModule, VkShaderModuleCreateInfo, VkShaderModule)
DESTROYER(vkDestroyPipeline, VkPipeline)
FALLIBLE(vkCreateComputePipelines, 1,
         (VkDevice d, VkPipelineCache cache, uint32_t count, const VkComputePipelineCreateInfo *info,
          const VkAllocationCallbacks *a, VkPipeline *made), (d, cache, count, info, a, made))
FALLIBLE(vkCreateDevice, 0,
         (VkPhysicalDevice p, const VkDeviceCreateInfo *info, const VkAllocationCallbacks *a,
          VkDevice *made), (p, info, a, made))
FALLIBLE(vkAllocateCommandBuffers, 0,
         (VkDevice d, const VkCommandBufferAllocateInfo *info, VkCommandBuffer *made), (d, info, made))
FALLIBLE(vkBeginCommandBuffer, 0, (VkCommandBuffer c, const VkCommandBufferBeginInfo *info), (c, info))
FALLIBLE(vkEndCommandBuffer, 0, (VkCommandBuffer c), (c))
FALLIBLE(vkBindBufferMemory, 0,
         (VkDevice d, VkBuffer b, VkDeviceMemory m, VkDeviceSize offset), (d, b, m, offset))
FALLIBLE(vkMapMemory, 0,
         (VkDevice d, VkDeviceMemory m, VkDeviceSize offset, VkDeviceSize size, VkMemoryMapFlags flags,
          void **data), (d, m, offset, size, flags, data))
FALLIBLE(vkResetCommandBuffer, 0, (VkCommandBuffer c, VkCommandBufferResetFlags flags), (c, flags))
FALLIBLE(vkResetFences, 0, (VkDevice d, uint32_t count, const VkFence *fences), (d, count, fences))
FALLIBLE(vkGetPipelineCacheData, 0,
         (VkDevice d, VkPipelineCache cache, size_t *size, void *data), (d, cache, size, data))
FALLIBLE(vkGetQueryPoolResults, 0,
         (VkDevice d, VkQueryPool pool, uint32_t first, uint32_t count, size_t size, void *data,
          VkDeviceSize stride, VkQueryResultFlags flags),
         (d, pool, first, count, size, data, stride, flags))
// clang-format on

static void faulty_vkCmdDispatch(VkCommandBuffer buffer, uint32_t x, uint32_t y, uint32_t z) {
    dispatches++;
    real.vkCmdDispatch(buffer, x, y, z);
}

static VkResult faulty_vkQueueSubmit(VkQueue queue, uint32_t count, const VkSubmitInfo *infos,
                                     VkFence fence) {
    submitted++;
    if (strikes(OUT_OF_MEMORY)) {
        return VK_ERROR_OUT_OF_DEVICE_MEMORY;
    }
    if (strikes(DEVICE_LOST)) {
        return VK_ERROR_DEVICE_LOST;
    }
    return real.vkQueueSubmit(queue, strikes(SILENT_LOSS) ? 0 : count, infos, fence);
}

static VkResult faulty_vkWaitForFences(VkDevice device, uint32_t count, const VkFence *fences,
                                       VkBool32 all, uint64_t timeout) {
    if (strikes(OUT_OF_MEMORY)) {
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    }
    // A device that is really lost no longer touches the buffers either. With no timeout, the
    // number of calls does not depend on the machine's speed.
    (void)timeout;
    const VkResult result = real.vkWaitForFences(device, count, fences, all, UINT64_MAX);
    return strikes(DEVICE_LOST) ? VK_ERROR_DEVICE_LOST : result;
}

void install_injection(void) {
    real = gs_vk;
#define REPLACE(name) gs_vk.name = faulty_##name
    REPLACE(vkAllocateCommandBuffers);
    REPLACE(vkAllocateMemory);
    REPLACE(vkBeginCommandBuffer);
    REPLACE(vkBindBufferMemory);
    REPLACE(vkCreateBuffer);
    REPLACE(vkCmdDispatch);
    REPLACE(vkCreateCommandPool);
    REPLACE(vkCreateComputePipelines);
    REPLACE(vkCreateDevice);
    REPLACE(vkCreateFence);
    REPLACE(vkCreatePipelineCache);
    REPLACE(vkCreatePipelineLayout);
    REPLACE(vkCreateQueryPool);
    REPLACE(vkCreateShaderModule);
    REPLACE(vkDestroyBuffer);
    REPLACE(vkDestroyCommandPool);
    REPLACE(vkDestroyFence);
    REPLACE(vkDestroyPipeline);
    REPLACE(vkDestroyPipelineCache);
    REPLACE(vkDestroyPipelineLayout);
    REPLACE(vkDestroyQueryPool);
    REPLACE(vkDestroyShaderModule);
    REPLACE(vkEndCommandBuffer);
    REPLACE(vkFreeMemory);
    REPLACE(vkGetPipelineCacheData);
    REPLACE(vkGetQueryPoolResults);
    REPLACE(vkMapMemory);
    REPLACE(vkQueueSubmit);
    REPLACE(vkResetCommandBuffer);
    REPLACE(vkResetFences);
    REPLACE(vkWaitForFences);
}
