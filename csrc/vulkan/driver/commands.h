// A stream's command buffers.
//
// Recording a dispatch takes about as long as running a small kernel, and a program's loop repeats
// the same dispatches on the same few buffers from the pool. So launches are first collected in a
// list. If one of the latest command buffers holds that very list, it is submitted again.
#pragma once

#include "vulkan/driver/pipelines.h"

enum {
    GS_LISTED_LAUNCHES = 16, // With more launches, recording is a small part of the time.
    GS_KEPT_RECORDINGS = 4,
};

// One dispatch. It refers to memory only by address, so a recording of it stays valid when buffers
// are destroyed.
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
    gs_launch_list listed;      // Not yet recorded. They come after the commands in `single_use`.
    VkCommandBuffer single_use; // Used for anything but a short list of launches.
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
