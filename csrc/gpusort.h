// gpusort's C core: sort and fill over strided buffers, on the CPU or on a Vulkan device.
// It includes no Python, and any thread may call it.
#pragma once

#include "common/array.h"
#include "common/status.h"
#include "cpu/cpu.h"
#include "cpu/pool.h"
#include "vulkan/vulkan.h"

// In both calls a null `device` means the CPU. After a failure or GS_CANCELLED the outputs are
// unspecified, but a sort in place leaves every row holding its own values, unless the status is
// GS_INPUT_LOST.

gs_status gs_sort(gs_device *device, const gs_sort_request *request);

// `value` holds one element's bytes as they are to be stored. `cancel` may be null.
gs_status gs_fill(gs_device *device, const gs_array *target, const void *value, gs_cancel *cancel);
