// The Vulkan library, opened at first use, and the process's one instance.
#pragma once

#include "common/status.h"
#include "vulkan/driver/declarations.h"

#define GS_VULKAN_FUNCTIONS(X)                                                                     \
    X(vkAllocateCommandBuffers)                                                                    \
    X(vkAllocateMemory)                                                                            \
    X(vkBeginCommandBuffer)                                                                        \
    X(vkBindBufferMemory)                                                                          \
    X(vkCmdBindPipeline)                                                                           \
    X(vkCmdCopyBuffer)                                                                             \
    X(vkCmdDispatch)                                                                               \
    X(vkCmdFillBuffer)                                                                             \
    X(vkCmdPipelineBarrier)                                                                        \
    X(vkCmdPushConstants)                                                                          \
    X(vkCmdResetQueryPool)                                                                         \
    X(vkCmdWriteTimestamp)                                                                         \
    X(vkCreateBuffer)                                                                              \
    X(vkCreateCommandPool)                                                                         \
    X(vkCreateComputePipelines)                                                                    \
    X(vkCreateDevice)                                                                              \
    X(vkCreateFence)                                                                               \
    X(vkCreatePipelineCache)                                                                       \
    X(vkCreatePipelineLayout)                                                                      \
    X(vkCreateQueryPool)                                                                           \
    X(vkCreateShaderModule)                                                                        \
    X(vkDestroyBuffer)                                                                             \
    X(vkDestroyCommandPool)                                                                        \
    X(vkDestroyDevice)                                                                             \
    X(vkDestroyFence)                                                                              \
    X(vkDestroyInstance)                                                                           \
    X(vkDestroyPipeline)                                                                           \
    X(vkDestroyPipelineCache)                                                                      \
    X(vkDestroyPipelineLayout)                                                                     \
    X(vkDestroyQueryPool)                                                                          \
    X(vkDestroyShaderModule)                                                                       \
    X(vkEndCommandBuffer)                                                                          \
    X(vkEnumerateDeviceExtensionProperties)                                                        \
    X(vkEnumeratePhysicalDevices)                                                                  \
    X(vkFlushMappedMemoryRanges)                                                                   \
    X(vkFreeMemory)                                                                                \
    X(vkGetBufferDeviceAddress)                                                                    \
    X(vkGetBufferMemoryRequirements)                                                               \
    X(vkGetDeviceQueue)                                                                            \
    X(vkGetFenceStatus)                                                                            \
    X(vkGetPhysicalDeviceFeatures2)                                                                \
    X(vkGetPhysicalDeviceMemoryProperties)                                                         \
    X(vkGetPhysicalDeviceMemoryProperties2)                                                        \
    X(vkGetPhysicalDeviceProperties)                                                               \
    X(vkGetPhysicalDeviceProperties2)                                                              \
    X(vkGetPhysicalDeviceQueueFamilyProperties)                                                    \
    X(vkGetPipelineCacheData)                                                                      \
    X(vkGetQueryPoolResults)                                                                       \
    X(vkInvalidateMappedMemoryRanges)                                                              \
    X(vkMapMemory)                                                                                 \
    X(vkQueueSubmit)                                                                               \
    X(vkQueueWaitIdle)                                                                             \
    X(vkResetCommandBuffer)                                                                        \
    X(vkResetFences)                                                                               \
    X(vkWaitForFences)

typedef struct gs_vulkan_functions {
#define GS_DECLARE(name) PFN_##name name;
    GS_VULKAN_FUNCTIONS(GS_DECLARE)
#undef GS_DECLARE
    PFN_vkGetMemoryFdKHR vkGetMemoryFdKHR; // Only for an adapter that exports memory.
} gs_vulkan_functions;

// Filled by gs_create_instance.
extern gs_vulkan_functions gs_vk;

// For one thread at a time. The instance is never destroyed: drivers can crash when that is done
// during exit.
gs_status gs_create_instance(VkInstance *instance);

// Turns a result into a status. `action` completes the sentence "Vulkan could not ...".
gs_status gs_check(VkResult result, const char *action);

static inline gs_status gs_out_of_host_memory(const char *action) {
    (void)gs_check(VK_ERROR_OUT_OF_HOST_MEMORY, action);
    return GS_OUT_OF_MEMORY;
}
