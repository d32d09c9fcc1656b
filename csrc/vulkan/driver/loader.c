#include "vulkan/driver/loader.h"

#include "system/vulkan_library.h"

gs_vulkan_functions gs_vk;

gs_status gs_check(VkResult result, const char *action) {
    switch (result) {
    case VK_SUCCESS:
        return GS_OK;
    case VK_ERROR_OUT_OF_HOST_MEMORY:
    case VK_ERROR_MEMORY_MAP_FAILED:
        return gs_fail(GS_OUT_OF_MEMORY, "Vulkan could not %s: out of host memory", action);
    case VK_ERROR_OUT_OF_DEVICE_MEMORY:
    case VK_ERROR_TOO_MANY_OBJECTS:
        return gs_fail(GS_OUT_OF_MEMORY, "Vulkan could not %s: out of device memory", action);
    case VK_ERROR_DEVICE_LOST:
        return gs_fail(GS_DEVICE_FAILURE, "Vulkan could not %s: the device was lost", action);
    case VK_ERROR_INCOMPATIBLE_DRIVER:
        return gs_fail(GS_DEVICE_FAILURE, "no Vulkan driver was found: %s", gs_vulkan_install_hint);
    default:
        return gs_fail(GS_DEVICE_FAILURE, "Vulkan could not %s: VkResult %d", action, result);
    }
}

static VkResult create_instance(PFN_vkCreateInstance create, VkInstance *instance) {
    const VkApplicationInfo application = {
        .sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
        .pEngineName = "gpusort",
        .apiVersion = VK_API_VERSION_1_2,
    };
    // The loader lists MoltenVK only if this extension is enabled, but older loaders reject it.
    const char *const portability = VK_KHR_PORTABILITY_ENUMERATION_EXTENSION_NAME;
    VkInstanceCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
        .flags = VK_INSTANCE_CREATE_ENUMERATE_PORTABILITY_BIT_KHR,
        .pApplicationInfo = &application,
        .enabledExtensionCount = 1,
        .ppEnabledExtensionNames = &portability,
    };
    const VkResult result = create(&info, NULL, instance);
    if (result != VK_ERROR_EXTENSION_NOT_PRESENT) {
        return result;
    }
    info.flags = 0;
    info.enabledExtensionCount = 0;
    return create(&info, NULL, instance);
}

gs_status gs_create_instance(VkInstance *instance) {
    char tried[GS_MESSAGE_SIZE];
    PFN_vkGetInstanceProcAddr find =
        (PFN_vkGetInstanceProcAddr)gs_find_in_vulkan("vkGetInstanceProcAddr", tried, sizeof tried);
    if (!find) {
        return gs_fail(GS_DEVICE_FAILURE, "the Vulkan loader could not be opened: %s; tried %s",
                       gs_vulkan_install_hint, tried);
    }
    PFN_vkCreateInstance create = (PFN_vkCreateInstance)find(NULL, "vkCreateInstance");
    GS_TRY(gs_check(create_instance(create, instance), "start"));

    bool complete = true;
#define GS_LOAD(name)                                                                              \
    gs_vk.name = (PFN_##name)find(*instance, #name);                                               \
    complete &= gs_vk.name != NULL;
    GS_VULKAN_FUNCTIONS(GS_LOAD)
#undef GS_LOAD
    gs_vk.vkGetMemoryFdKHR = (PFN_vkGetMemoryFdKHR)find(*instance, "vkGetMemoryFdKHR");
    if (!complete) {
        gs_vk.vkDestroyInstance(*instance, NULL);
        return gs_fail(GS_DEVICE_FAILURE, "the Vulkan loader is older than 1.2: %s",
                       gs_vulkan_install_hint);
    }
    return GS_OK;
}
