// Describes each step of a plan, and times it with the device's timestamps.
#pragma once

#include "vulkan/plan.h"

void gs_describe_plan(gs_profile *profile, const gs_plan *plan, size_t input_bytes);

// Timestamp i is to be taken before step i, and one more after the last step.
gs_status gs_timestamps_create(const gs_device *device, const gs_plan *plan, VkQueryPool *pool);

// Adds the times to a described plan, once the sort has ended.
gs_status gs_timestamps_read(const gs_device *device, VkQueryPool pool, gs_profile *profile);
