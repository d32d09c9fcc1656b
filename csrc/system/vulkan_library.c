#include "system/vulkan_library.h"

#include "system/os.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_PATH_SIZE = 1024
};

// The empty path leaves the search to the system.
typedef struct folder {
    const char *path;
    const char *variable; // If not null, its value comes before the path.
} folder;

#if defined(_WIN32)
static const char *const libraries[] = {"vulkan-1.dll"};
static const folder folders[] = {{.path = ""}};
const char gs_vulkan_install_hint[] =
    "install the current graphics driver from your GPU's maker, which includes Vulkan";
#elif defined(__APPLE__)
// MoltenVK can serve without the loader. The system searches neither the SDK nor Homebrew.
static const char *const libraries[] = {"libvulkan.1.dylib", "libMoltenVK.dylib"};
static const folder folders[] = {
    {.path = ""},
    {.variable = "VULKAN_SDK", .path = "/lib/"},
    {.path = "/usr/local/lib/"},
    {.path = "/opt/homebrew/lib/"},
};
const char gs_vulkan_install_hint[] =
    "install MoltenVK 1.3 or later (brew install molten-vk vulkan-loader, or LunarG's Vulkan SDK)";
#else
static const char *const libraries[] = {"libvulkan.so.1"};
static const folder folders[] = {{.path = ""}};
const char gs_vulkan_install_hint[] =
    "install the Vulkan loader and your GPU's driver (on Debian and Ubuntu: libvulkan1, and "
    "mesa-vulkan-drivers or NVIDIA's driver)";
#endif

static bool join(char *path, const folder *place, const char *library) {
    // NOLINTNEXTLINE(concurrency-mt-unsafe): Vulkan's loader reads the environment too.
    const char *root = place->variable ? getenv(place->variable) : "";
    return root &&
           snprintf(path, MAX_PATH_SIZE, "%s%s%s", root, place->path, library) < MAX_PATH_SIZE;
}

void *gs_find_in_vulkan(const char *function, char *tried, size_t tried_size) {
    tried[0] = '\0';
    for (size_t i = 0; i < sizeof libraries / sizeof *libraries; i++) {
        for (size_t j = 0; j < sizeof folders / sizeof *folders; j++) {
            char path[MAX_PATH_SIZE];
            if (!join(path, &folders[j], libraries[i])) {
                continue;
            }
            void *found = gs_find_in_library(path, function);
            if (found) {
                return found;
            }
            const size_t used = strlen(tried);
            (void)snprintf(tried + used, tried_size - used, "%s%s", used ? ", " : "", path);
        }
    }
    return NULL;
}
