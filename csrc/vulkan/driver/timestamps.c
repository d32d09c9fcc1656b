#include "vulkan/driver/timestamps.h"

gs_status gs_timestamps_create(const gs_context *context, size_t count, VkQueryPool *pool) {
    if (context->adapter->timestamp_bits == 0) {
        return gs_fail(GS_DEVICE_FAILURE, "%s has no timestamps to profile with",
                       context->adapter->info->name);
    }
    const VkQueryPoolCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
        .queryType = VK_QUERY_TYPE_TIMESTAMP,
        .queryCount = count + 1,
    };
    return gs_check(gs_vk.vkCreateQueryPool(context->handle, &info, NULL, pool),
                    "create timestamps");
}

gs_status gs_timestamps_read(const gs_context *context, VkQueryPool pool, gs_profile_step *steps,
                             size_t count) {
    uint64_t ticks[GS_MAX_STEPS + 1];
    GS_TRY(gs_check(gs_vk.vkGetQueryPoolResults(context->handle, pool, 0, count + 1, sizeof ticks,
                                                ticks, sizeof *ticks, VK_QUERY_RESULT_64_BIT),
                    "read timestamps"));
    const uint64_t valid = UINT64_MAX >> (64 - context->adapter->timestamp_bits);
    for (size_t i = 0; i < count; i++) {
        steps[i].seconds =
            (double)((ticks[i + 1] - ticks[i]) & valid) * context->adapter->timestamp_seconds;
    }
    return GS_OK;
}
