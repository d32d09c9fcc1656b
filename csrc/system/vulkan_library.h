// Where each system keeps Vulkan.
#pragma once

#include <stddef.h>

// The function from the first Vulkan library that opens, or else null, with the paths that were
// tried as text in `tried`.
void *gs_find_in_vulkan(const char *function, char *tried, size_t tried_size);

// How a user gets the library and a driver.
extern const char gs_vulkan_install_hint[];
