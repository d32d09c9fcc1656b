// Times each step of a plan with the device's timestamps.
#pragma once

#include "vulkan/plan.h"

// Timestamp i is to be taken before step i, and one more after the last step.
gs_status gs_timestamps_create(const gs_device *device, const gs_plan *plan, VkQueryPool *pool);

// Fills `sort->profile`, once the sort has ended.
gs_status gs_timestamps_read(const gs_device *device, VkQueryPool pool, const gs_plan *plan,
                             const gs_resident_sort *sort);
