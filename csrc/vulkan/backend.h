// What the Vulkan backend can do. Its operands are never empty.
#pragma once

#include "common/region.h"
#include "common/rows.h"
#include "vulkan/device.h"

// Host arrays, which stream through the device. `value` holds one element's bytes as they are to
// be stored.
gs_status gs_vulkan_sort(const gs_gpu *gpu, const gs_rows *rows);
gs_status gs_vulkan_sort_ragged(const gs_gpu *gpu, const gs_request *request, gs_cancel *cancel);
gs_status gs_vulkan_fill(const gs_gpu *gpu, const gs_region *target, const void *value,
                         gs_cancel *cancel);

// Resident arrays. The sort leaves the request's carried arrays to the gather.
gs_status gs_resident_sort(const gs_gpu *gpu, const gs_request *request, gs_cancel *cancel);
gs_status gs_resident_copy_view(const gs_gpu *gpu, const gs_request *request);
gs_status gs_resident_gather(const gs_gpu *gpu, const gs_carried *carried, const gs_array *indices,
                             int axis);
gs_status gs_resident_fill(const gs_gpu *gpu, gs_buffer *target, const void *value, size_t size);

// Between the two.
gs_status gs_vulkan_copy(const gs_gpu *gpu, const gs_array *source, const gs_array *target,
                         gs_cancel *cancel);
