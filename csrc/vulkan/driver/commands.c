#include "vulkan/driver/commands.h"

#include <string.h>

gs_status gs_commands_init(gs_commands *commands, const gs_pipelines *pipelines,
                           uint32_t queue_family) {
    gs_context *context = pipelines->context;
    *commands = (gs_commands){.context = context, .layout = pipelines->layout};
    const VkCommandPoolCreateInfo pool_info = {
        .sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
        .flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT,
        .queueFamilyIndex = queue_family,
    };
    VkCommandPool pool = NULL;
    GS_TRY(gs_check(gs_vk.vkCreateCommandPool(context->handle, &pool_info, NULL, &pool),
                    "create a command pool"));
    commands->pool = pool;
    return GS_OK;
}

void gs_commands_destroy(gs_commands *commands) {
    gs_vk.vkDestroyCommandPool(commands->context->handle, commands->pool, NULL);
}

void gs_commands_clear(gs_commands *commands) {
    commands->listed.count = 0;
    commands->single_use_is_open = false;
}

void gs_record_barrier(VkCommandBuffer buffer, VkPipelineStageFlags stages,
                       VkAccessFlags accesses) {
    const VkMemoryBarrier barrier = {
        .sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
        .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
        .dstAccessMask = accesses,
    };
    gs_vk.vkCmdPipelineBarrier(buffer, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, stages, 0, 1, &barrier,
                               0, NULL, 0, NULL);
}

// Allocates `*buffer` on its first use.
static gs_status begin_buffer(const gs_commands *commands, VkCommandBuffer *buffer,
                              VkCommandBufferUsageFlags usage) {
    if (!*buffer) {
        const VkCommandBufferAllocateInfo allocation = {
            .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
            .commandPool = commands->pool,
            .level = VK_COMMAND_BUFFER_LEVEL_PRIMARY,
            .commandBufferCount = 1,
        };
        VkCommandBuffer made = NULL;
        GS_TRY(
            gs_check(gs_vk.vkAllocateCommandBuffers(commands->context->handle, &allocation, &made),
                     "allocate a command buffer"));
        *buffer = made;
    }
    GS_TRY(gs_check(gs_vk.vkResetCommandBuffer(*buffer, 0), "reset commands"));
    const VkCommandBufferBeginInfo info = {
        .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
        .flags = usage,
    };
    return gs_check(gs_vk.vkBeginCommandBuffer(*buffer, &info), "record commands");
}

static gs_status end_buffer(VkCommandBuffer buffer) {
    return gs_check(gs_vk.vkEndCommandBuffer(buffer), "record commands");
}

static void record_listed(const gs_commands *commands, VkCommandBuffer buffer) {
    for (size_t i = 0; i < commands->listed.count; i++) {
        const gs_launch *launch = &commands->listed.launches[i];
        if (launch->follows_barrier) {
            gs_record_barrier(buffer, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT,
                              VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_SHADER_WRITE_BIT);
        }
        gs_vk.vkCmdBindPipeline(buffer, VK_PIPELINE_BIND_POINT_COMPUTE, launch->pipeline);
        gs_vk.vkCmdPushConstants(buffer, commands->layout, VK_SHADER_STAGE_COMPUTE_BIT, 0,
                                 sizeof launch->constants, &launch->constants);
        gs_vk.vkCmdDispatch(buffer, launch->groups, 1, 1);
    }
}

gs_status gs_commands_open(gs_commands *commands, VkCommandBuffer *buffer) {
    if (!commands->single_use_is_open) {
        GS_TRY(begin_buffer(commands, &commands->single_use,
                            VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT));
        commands->single_use_is_open = true;
    }
    record_listed(commands, commands->single_use);
    commands->listed.count = 0;
    *buffer = commands->single_use;
    return GS_OK;
}

gs_status gs_commands_launch(gs_commands *commands, const gs_launch *launch) {
    if (commands->listed.count == GS_LISTED_LAUNCHES) {
        VkCommandBuffer buffer = NULL;
        GS_TRY(gs_commands_open(commands, &buffer));
    }
    commands->listed.launches[commands->listed.count++] = *launch;
    return GS_OK;
}

static bool are_equal(const gs_launch_list *a, const gs_launch_list *b) {
    return a->count == b->count &&
           memcmp(a->launches, b->launches, a->count * sizeof *a->launches) == 0;
}

gs_status gs_commands_finish(gs_commands *commands, VkCommandBuffer *buffer) {
    if (commands->single_use_is_open || commands->listed.count == 0 ||
        (commands->context->adapter->quirks & GS_CANNOT_REPLAY)) {
        GS_TRY(gs_commands_open(commands, buffer));
        return end_buffer(*buffer);
    }
    for (size_t i = 0; i < GS_KEPT_RECORDINGS; i++) {
        if (are_equal(&commands->kept[i].holds, &commands->listed)) {
            *buffer = commands->kept[i].buffer;
            return GS_OK;
        }
    }
    gs_recording *recording = &commands->kept[commands->oldest];
    recording->holds.count = 0; // In case recording fails.
    GS_TRY(begin_buffer(commands, &recording->buffer, 0));
    record_listed(commands, recording->buffer);
    GS_TRY(end_buffer(recording->buffer));
    recording->holds = commands->listed;
    commands->oldest = (commands->oldest + 1) % GS_KEPT_RECORDINGS;
    *buffer = recording->buffer;
    return GS_OK;
}
