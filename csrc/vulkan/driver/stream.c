#include "vulkan/driver/stream.h"

#include "system/arithmetic.h"
#include "vulkan/driver/commands.h"

#include <string.h>

typedef enum stream_state {
    IDLE,
    RECORDING,
    SUBMITTED,
} stream_state;

struct gs_stream {
    gs_queue *queue;
    gs_commands commands;
    VkFence fence;

    stream_state state;
    size_t recorded_items;
    size_t submission_items;
    uint64_t spin_nanoseconds;
    gs_stream *next_idle;
};

void gs_queue_init(gs_queue *queue, gs_pipelines *pipelines, uint32_t family) {
    *queue = (gs_queue){.context = pipelines->context,
                        .pipelines = pipelines,
                        .family = family,
                        .submitting = GS_MUTEX_INIT,
                        .lock = GS_MUTEX_INIT};
    gs_vk.vkGetDeviceQueue(queue->context->handle, family, 0, &queue->handle);
}

static void destroy_stream(gs_stream *stream) {
    gs_vk.vkDestroyFence(stream->queue->context->handle, stream->fence, NULL);
    gs_commands_destroy(&stream->commands);
    free(stream);
}

static gs_stream *take_idle_stream(gs_queue *queue) {
    gs_lock(&queue->lock);
    gs_stream *stream = queue->idle;
    queue->idle = stream ? stream->next_idle : NULL;
    gs_unlock(&queue->lock);
    return stream;
}

void gs_queue_free_streams(gs_queue *queue) {
    for (gs_stream *stream = take_idle_stream(queue); stream; stream = take_idle_stream(queue)) {
        destroy_stream(stream);
    }
}

static gs_status equip_stream(gs_stream *stream) {
    gs_context *context = stream->queue->context;
    GS_TRY(gs_commands_init(&stream->commands, stream->queue->pipelines, stream->queue->family));
    const VkFenceCreateInfo fence_info = {.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
    VkFence fence = NULL;
    GS_TRY(gs_check(gs_vk.vkCreateFence(context->handle, &fence_info, NULL, &fence),
                    "create a fence"));
    stream->fence = fence;
    return GS_OK;
}

static gs_status create_stream(gs_queue *queue, gs_stream **stream) {
    gs_stream *created = calloc(1, sizeof *created);
    if (!created) {
        return gs_out_of_host_memory("create a command pool");
    }
    created->queue = queue;
    const gs_status status = equip_stream(created);
    if (status != GS_OK) {
        destroy_stream(created);
        return status;
    }
    *stream = created;
    return GS_OK;
}

gs_status gs_stream_open(gs_queue *queue, gs_pacing pacing, gs_stream **stream) {
    *stream = take_idle_stream(queue);
    if (!*stream) {
        GS_TRY(create_stream(queue, stream));
    }
    (*stream)->submission_items = pacing.submission_items;
    (*stream)->spin_nanoseconds = pacing.spin_microseconds * UINT64_C(1000);
    return GS_OK;
}

void gs_stream_close(gs_stream *stream) {
    if (!stream) {
        return;
    }
    (void)gs_stream_wait(stream);
    stream->state = IDLE;
    gs_queue *queue = stream->queue;
    gs_lock(&queue->lock);
    stream->next_idle = queue->idle;
    queue->idle = stream;
    gs_unlock(&queue->lock);
}

static gs_status start_recording(gs_stream *stream) {
    if (stream->state == RECORDING) {
        return GS_OK;
    }
    GS_TRY(gs_stream_wait(stream));
    const gs_context *context = stream->queue->context;
    GS_TRY(gs_check_context(context));
    GS_TRY(gs_check(gs_vk.vkResetFences(context->handle, 1, &stream->fence), "reset a fence"));
    gs_commands_clear(&stream->commands);
    stream->state = RECORDING;
    stream->recorded_items = 0;
    return GS_OK;
}

static gs_status command_buffer(gs_stream *stream, VkCommandBuffer *buffer) {
    GS_TRY(start_recording(stream));
    return gs_commands_open(&stream->commands, buffer);
}

gs_status gs_stream_dispatch(gs_stream *stream, const gs_dispatch *dispatch, gs_cancel *cancel) {
    gs_context *context = stream->queue->context;
    gs_launch launch = {0};
    GS_TRY(gs_pipeline_for(stream->queue->pipelines, &dispatch->kernel, &launch.pipeline));
    memcpy(launch.constants.kernels_own, dispatch->constants, dispatch->constants_size);
    const size_t group_items = gs_ceil_div(dispatch->items, dispatch->groups);
    const size_t slice =
        gs_min(gs_ceil_div(stream->submission_items, group_items), context->adapter->max_groups);

    for (size_t first = 0; first < dispatch->groups; first += slice) {
        if (stream->state == RECORDING && stream->recorded_items >= stream->submission_items) {
            GS_TRY(gs_stream_submit(stream));
            if (gs_should_stop(cancel, 0)) {
                return GS_CANCELLED;
            }
        }
        GS_TRY(start_recording(stream));
        launch.groups = gs_min(slice, dispatch->groups - first);
        launch.follows_barrier = first == 0 && stream->recorded_items > 0;
        launch.constants.first_group = first;
        GS_TRY(gs_commands_launch(&stream->commands, &launch));
        stream->recorded_items += launch.groups * group_items;
    }
    return GS_OK;
}

gs_status gs_stream_copy(gs_stream *stream, const gs_buffer *source, const gs_buffer *target,
                         VkBufferCopy range) {
    VkCommandBuffer buffer = NULL;
    GS_TRY(command_buffer(stream, &buffer));
    gs_vk.vkCmdCopyBuffer(buffer, source->handle, target->handle, 1, &range);
    stream->recorded_items += gs_ceil_div(range.size, sizeof(uint32_t));
    return GS_OK;
}

gs_status gs_stream_timestamp(gs_stream *stream, VkQueryPool pool, uint32_t query) {
    if (!pool) {
        return GS_OK;
    }
    VkCommandBuffer buffer = NULL;
    GS_TRY(command_buffer(stream, &buffer));
    gs_vk.vkCmdResetQueryPool(buffer, pool, query, 1);
    gs_vk.vkCmdWriteTimestamp(buffer, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, pool, query);
    return GS_OK;
}

gs_status gs_stream_show_to_host(gs_stream *stream) {
    VkCommandBuffer buffer = NULL;
    GS_TRY(command_buffer(stream, &buffer));
    gs_record_barrier(buffer, VK_PIPELINE_STAGE_HOST_BIT, VK_ACCESS_HOST_READ_BIT);
    return GS_OK;
}

// Threads that sleep for the queue wake one after another, which takes longer than their turns do.
static void lock_queue(const gs_stream *stream) {
    const uint64_t deadline = gs_nanoseconds() + stream->spin_nanoseconds;
    while (!gs_try_lock(&stream->queue->submitting)) {
        if (gs_nanoseconds() >= deadline) {
            gs_lock(&stream->queue->submitting);
            return;
        }
    }
}

gs_status gs_stream_submit(gs_stream *stream) {
    gs_queue *queue = stream->queue;
    stream->state = IDLE;
    VkCommandBuffer buffer = NULL;
    GS_TRY(gs_commands_finish(&stream->commands, &buffer));

    const VkSubmitInfo info = {
        .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
        .commandBufferCount = 1,
        .pCommandBuffers = &buffer,
    };
    lock_queue(stream);
    const VkResult result = gs_vk.vkQueueSubmit(queue->handle, 1, &info, stream->fence);
    gs_unlock(&queue->submitting);
    if (result == VK_ERROR_DEVICE_LOST) {
        queue->context->lost = true;
    }
    GS_TRY(gs_check(result, "submit work"));
    stream->state = SUBMITTED;
    return GS_OK;
}

// Waking a sleeping thread takes longer than a small sort, so the wait starts by polling.
static VkResult wait_for_fence(const gs_stream *stream) {
    VkDevice device = stream->queue->context->handle;
    const uint64_t deadline = gs_nanoseconds() + stream->spin_nanoseconds;
    VkResult result = VK_NOT_READY;
    while (result == VK_NOT_READY && gs_nanoseconds() < deadline) {
        result = gs_vk.vkGetFenceStatus(device, stream->fence);
    }
    // Only an end or a loss lets go of the buffers, so a wait that lacks memory is tried again.
    for (int tries = 0; tries < 3 && result != VK_SUCCESS && result != VK_ERROR_DEVICE_LOST;
         tries++) {
        result = gs_vk.vkWaitForFences(device, 1, &stream->fence, true, UINT64_MAX);
    }
    return result;
}

static gs_status give_up_device(const gs_stream *stream) {
    stream->queue->context->lost = true;
    return gs_check(VK_ERROR_DEVICE_LOST, "finish its work");
}

gs_status gs_stream_wait(gs_stream *stream) {
    if (stream->state != SUBMITTED) {
        return GS_OK;
    }
    stream->state = IDLE;
    return wait_for_fence(stream) == VK_SUCCESS ? GS_OK : give_up_device(stream);
}

gs_status gs_stream_confirm(gs_stream *stream, const gs_buffer *receipt) {
    volatile uint32_t *written = (volatile uint32_t *)receipt->mapped;
    *written = 0;
    VkCommandBuffer buffer = NULL;
    GS_TRY(command_buffer(stream, &buffer));
    gs_vk.vkCmdFillBuffer(buffer, receipt->handle, 0, sizeof *written, 1);
    GS_TRY(gs_stream_show_to_host(stream));
    GS_TRY(gs_stream_submit(stream));
    GS_TRY(gs_stream_wait(stream));
    return *written ? GS_OK : give_up_device(stream);
}
