#include "vulkan/profile.h"

#include "vulkan/device.h"

gs_status gs_timestamps_create(const gs_device *device, const gs_plan *plan, VkQueryPool *pool) {
    if (device->adapter->timestamp_bits == 0) {
        return gs_fail(GS_DEVICE_FAILURE, "%s has no timestamps to profile with",
                       device->adapter->info->name);
    }
    const VkQueryPoolCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
        .queryType = VK_QUERY_TYPE_TIMESTAMP,
        .queryCount = plan->step_count + 1,
    };
    return gs_check(gs_vk.vkCreateQueryPool(device->handle, &info, NULL, pool),
                    "create timestamps");
}

// A step reads what the stage before it wrote: all of it, unless it transposes one plane.
static uint64_t bytes_moved(const gs_plan *plan, const gs_step *step, size_t input_bytes) {
    const size_t written = step->key_bytes + step->index_bytes;
    if (step->kernel.shader == GS_PARTITION) {
        return 0;
    }
    if (step->kernel.shader == GS_TRANSPOSE) {
        return written +
               ((size_t)step->pass.rows * step->pass.source_length * step->kernel.element_size);
    }
    size_t read = step->stage == 0 ? input_bytes : 0;
    for (const gs_step *earlier = plan->steps; earlier < step; earlier++) {
        read += earlier->stage + 1 == step->stage ? earlier->key_bytes + earlier->index_bytes : 0;
    }
    return read + written;
}

void gs_describe_plan(gs_profile *profile, const gs_plan *plan, size_t input_bytes) {
    profile->count = plan->step_count;
    for (size_t i = 0; i < plan->step_count; i++) {
        const gs_kernel *kernel = &plan->steps[i].kernel;
        profile->steps[i] = (gs_profile_step){
            .kernel = gs_shaders[kernel->shader].name,
            .threads = kernel->threads,
            .items = kernel->items,
            .ways = kernel->ways,
            .bytes = bytes_moved(plan, &plan->steps[i], input_bytes),
        };
    }
}

gs_status gs_timestamps_read(const gs_device *device, VkQueryPool pool, gs_profile *profile) {
    uint64_t ticks[GS_MAX_PROFILE_STEPS + 1];
    GS_TRY(gs_check(gs_vk.vkGetQueryPoolResults(device->handle, pool, 0, profile->count + 1,
                                                sizeof ticks, ticks, sizeof *ticks,
                                                VK_QUERY_RESULT_64_BIT),
                    "read timestamps"));
    const uint64_t valid = UINT64_MAX >> (64 - device->adapter->timestamp_bits);
    for (size_t i = 0; i < profile->count; i++) {
        profile->steps[i].seconds =
            (double)((ticks[i + 1] - ticks[i]) & valid) * device->adapter->timestamp_seconds;
    }
    return GS_OK;
}
