// The compiled shaders. Each shaders/FOLDER/NAME.comp is embedded as `gs_NAME_shader`, which the
// file that dispatches it declares as `extern const gs_shader`.
#pragma once

#include "vulkan/device.h"

// Describes a dispatch whose threads each serve `shape.items` of `count` things.
gs_dispatch gs_elementwise(const gs_gpu *gpu, const gs_shader *shader, gs_shape shape, size_t count,
                           size_t element_size, const void *constants, size_t constants_size);
