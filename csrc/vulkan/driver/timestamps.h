// Times the steps of a profile on the device's own clock.
#pragma once

#include "vulkan/driver/context.h"

// Timestamp i is to be taken before step i, and one more after the last step.
gs_status gs_timestamps_create(const gs_context *context, size_t count, VkQueryPool *pool);

// Adds the times to the steps, once they have ended.
gs_status gs_timestamps_read(const gs_context *context, VkQueryPool pool, gs_profile_step *steps,
                             size_t count);
