// A stream's command buffers.
//
// Recording a dispatch takes about as long as running a small kernel, and a program's loop repeats
// the same ones, on the same few buffers from the pool. So launches are only listed at first, and a
// list that was recorded lately is submitted again as it is.
#pragma once

#include "vulkan/driver/pipelines.h"

enum {
    GS_LISTED_LAUNCHES = 16, // Longer work hides the time that recording takes.
    GS_KEPT_RECORDINGS = 4,
};

// It names memory by address alone, so by Vulkan's rules it stays valid when buffers are destroyed.
typedef struct gs_launch {
    VkPipeline pipeline;
    uint32_t groups;
    uint32_t follows_barrier; // Whether it must see what earlier commands wrote.
    struct {
        uint64_t first_group;
        char kernels_own[GS_PUSH_CONSTANT_BYTES - sizeof(uint64_t)];
    } constants; // As shaders/lib/prelude.glsl declares them.
} gs_launch;

typedef struct gs_launch_list {
    size_t count;
    gs_launch launches[GS_LISTED_LAUNCHES];
} gs_launch_list;

typedef struct gs_recording {
    VkCommandBuffer buffer;
    gs_launch_list holds;
} gs_recording;

typedef struct gs_commands {
    gs_context *context;
    VkPipelineLayout layout;
    VkCommandPool pool;
    gs_launch_list listed;      // They follow whatever `single_use` holds.
    VkCommandBuffer single_use; // For all that is not just a short list of launches.
    bool single_use_is_open;
    gs_recording kept[GS_KEPT_RECORDINGS];
    size_t oldest;
} gs_commands;

// gs_commands_destroy must follow, after a failure too.
gs_status gs_commands_init(gs_commands *commands, const gs_pipelines *pipelines,
                           uint32_t queue_family);
void gs_commands_destroy(gs_commands *commands);

// Starts afresh. What was submitted before must have ended.
void gs_commands_clear(gs_commands *commands);

gs_status gs_commands_launch(gs_commands *commands, const gs_launch *launch);

// Gives the buffer in which to record any other command, after those so far.
gs_status gs_commands_open(gs_commands *commands, VkCommandBuffer *buffer);

// Gives a buffer that holds all the commands, ready to submit.
gs_status gs_commands_finish(gs_commands *commands, VkCommandBuffer *buffer);

// Makes all that earlier commands wrote visible to `stages`.
void gs_record_barrier(VkCommandBuffer buffer, VkPipelineStageFlags stages, VkAccessFlags accesses);
