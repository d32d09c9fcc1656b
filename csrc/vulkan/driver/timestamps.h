// Times the steps of a profile on the device's own clock.
#pragma once

#include "vulkan/driver/context.h"

// Timestamp i is to be taken before step i, and one more after the last step.
gs_status gs_timestamps_create(const gs_context *context, const gs_profile *profile,
                               VkQueryPool *pool);

// Adds the times to the profile, once its steps have ended.
gs_status gs_timestamps_read(const gs_context *context, VkQueryPool pool, gs_profile *profile);
