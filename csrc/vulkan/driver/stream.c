#include "vulkan/driver/stream.h"

#include "system/arithmetic.h"
#include "vulkan/driver/commands.h"

#include <string.h>

static const uint64_t poll_nanoseconds = 50000000;
// Windows resets a device whose submission takes this long, and pacing aims at a fortieth of it.
static const uint64_t overdue_nanoseconds = 2000000000;

typedef enum stream_state {
    IDLE,
    RECORDING,
    SUBMITTED,
    ABANDONED,
} stream_state;

struct gs_stream {
    gs_queue *queue;
    gs_commands commands;
    VkFence fence;

    stream_state state;
    gs_pacing pacing;
    gs_waiter waiter;
    gs_load load;
    bool has_written; // Whether a command recorded so far writes to a buffer.
    gs_stream *next;  // In one of the queue's lists.
};

void gs_queue_init(gs_queue *queue, gs_pipelines *pipelines, gs_device_queue *target) {
    *queue = (gs_queue){.context = pipelines->context,
                        .pipelines = pipelines,
                        .target = target,
                        .lock = GS_MUTEX_INIT};
}

static void destroy_stream(gs_stream *stream) {
    gs_vk.vkDestroyFence(stream->queue->context->handle, stream->fence, NULL);
    gs_commands_destroy(&stream->commands);
    free(stream);
}

static gs_stream *take_idle_stream(gs_queue *queue) {
    gs_lock(&queue->lock);
    gs_stream *stream = queue->idle;
    queue->idle = stream ? stream->next : NULL;
    gs_unlock(&queue->lock);
    return stream;
}

void gs_queue_free_streams(gs_queue *queue) {
    for (gs_stream *stream = take_idle_stream(queue); stream; stream = take_idle_stream(queue)) {
        destroy_stream(stream);
    }
}

void gs_queue_recover(gs_queue *queue) {
    gs_context *context = queue->context;
    if (!context->abandoned) {
        return;
    }
    gs_lock(&queue->lock);
    for (gs_stream **link = &queue->abandoned; *link;) {
        gs_stream *stream = *link;
        const VkResult result = gs_vk.vkGetFenceStatus(context->handle, stream->fence);
        if (result == VK_ERROR_DEVICE_LOST) {
            context->lost = true;
        } else if (result != VK_SUCCESS) {
            link = &stream->next;
            continue;
        }
        *link = stream->next;
        stream->state = IDLE;
        stream->next = queue->idle;
        queue->idle = stream;
        context->abandoned--;
    }
    gs_unlock(&queue->lock);
}

static gs_status equip_stream(gs_stream *stream) {
    gs_context *context = stream->queue->context;
    GS_TRY(gs_commands_init(&stream->commands, stream->queue->pipelines,
                            stream->queue->target->family));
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

gs_status gs_stream_open(gs_queue *queue, gs_pacing pacing, gs_waiter waiter, gs_stream **stream) {
    *stream = take_idle_stream(queue);
    if (!*stream) {
        GS_TRY(create_stream(queue, stream));
    }
    (*stream)->pacing = pacing;
    (*stream)->waiter = waiter;
    return GS_OK;
}

void gs_stream_close(gs_stream *stream) {
    if (!stream) {
        return;
    }
    (void)gs_stream_wait(stream);
    gs_queue *queue = stream->queue;
    gs_stream **list = &queue->abandoned;
    if (stream->state != ABANDONED) {
        stream->state = IDLE;
        list = &queue->idle;
    }
    gs_lock(&queue->lock);
    stream->next = *list;
    *list = stream;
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
    stream->load = (gs_load){0};
    stream->has_written = false;
    return GS_OK;
}

static gs_status command_buffer(gs_stream *stream, VkCommandBuffer *buffer) {
    GS_TRY(start_recording(stream));
    return gs_commands_open(&stream->commands, buffer);
}

gs_status gs_stream_dispatch(gs_stream *stream, const gs_dispatch *dispatch, gs_cancel *cancel) {
    gs_context *context = stream->queue->context;
    gs_pipeline *pipeline = NULL;
    GS_TRY(gs_pipeline_for(stream->queue->pipelines, &dispatch->kernel, cancel, &pipeline));
    gs_launch launch = {.pipeline = pipeline->handle};
    memcpy(launch.constants.kernels_own, dispatch->constants, dispatch->constants_size);
    const size_t group_items = gs_ceil_div(dispatch->items, dispatch->groups);

    for (size_t first = 0; first < dispatch->groups; first += launch.groups) {
        const size_t paced_items = gs_paced_items(stream->pacing, pipeline);
        const size_t most_groups =
            gs_min(gs_max(paced_items / group_items, 1), context->adapter->max_groups);
        launch.groups = gs_min(most_groups, dispatch->groups - first);
        const size_t items = launch.groups * group_items;
        const double share = (double)items / (double)paced_items;
        if (stream->state == RECORDING && stream->has_written && stream->load.share + share > 1) {
            GS_TRY(gs_stream_submit(stream));
            if (gs_should_stop(cancel, 0)) {
                return GS_CANCELLED;
            }
        }
        GS_TRY(start_recording(stream));
        launch.follows_barrier = first == 0 && stream->has_written && !dispatch->is_independent;
        launch.constants.first_group = first;
        GS_TRY(gs_commands_launch(&stream->commands, &launch));
        gs_load_add(&stream->load, pipeline, items, share);
        stream->has_written = true;
    }
    return GS_OK;
}

gs_status gs_stream_rehearse(gs_stream *stream, VkPipeline pipeline) {
    GS_TRY(start_recording(stream));
    GS_TRY(gs_commands_launch(&stream->commands, &(gs_launch){.pipeline = pipeline}));
    VkCommandBuffer single_use = NULL; // So that it displaces no kept recording.
    GS_TRY(gs_commands_open(&stream->commands, &single_use));
    GS_TRY(gs_stream_submit(stream));
    return gs_stream_wait(stream);
}

gs_status gs_stream_copy(gs_stream *stream, const gs_buffer *source, const gs_buffer *target,
                         VkBufferCopy range) {
    VkCommandBuffer buffer = NULL;
    GS_TRY(command_buffer(stream, &buffer));
    gs_vk.vkCmdCopyBuffer(buffer, source->handle, target->handle, 1, &range);
    stream->has_written = true;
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

static uint64_t end_of_spinning(const gs_stream *stream) {
    return gs_nanoseconds() + (stream->pacing.spin_microseconds * UINT64_C(1000));
}

// Submitting is quicker than waking a sleeping thread, so a thread first spins for the lock.
static void lock_queue(const gs_stream *stream) {
    const uint64_t deadline = end_of_spinning(stream);
    while (!gs_try_lock(&stream->queue->target->lock)) {
        if (gs_nanoseconds() >= deadline) {
            gs_lock(&stream->queue->target->lock);
            return;
        }
    }
}

gs_status gs_stream_submit(gs_stream *stream) {
    if (stream->state != RECORDING) {
        return GS_OK;
    }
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
    stream->load.submitted_at = gs_nanoseconds();
    const VkResult result = gs_vk.vkQueueSubmit(queue->target->handle, 1, &info, stream->fence);
    gs_unlock(&queue->target->lock);
    if (result == VK_ERROR_DEVICE_LOST) {
        queue->context->lost = true;
    }
    GS_TRY(gs_check(result, "submit work"));
    stream->state = SUBMITTED;
    return GS_OK;
}

// Once one wait has given up on the device, every other overdue one does too. That frees the
// threads that cannot see the cancellation themselves.
static bool should_abandon(const gs_stream *stream) {
    return gs_nanoseconds() - stream->load.submitted_at > overdue_nanoseconds &&
           (stream->queue->context->abandoned ||
            gs_should_stop(stream->waiter.cancel, stream->waiter.worker));
}

// VK_TIMEOUT means that the submission is to be abandoned.
static VkResult wait_for_fence(const gs_stream *stream) {
    VkDevice device = stream->queue->context->handle;
    // Waking a sleeping thread takes longer than a small sort, so the wait starts by spinning.
    const uint64_t deadline = end_of_spinning(stream);
    VkResult result = VK_NOT_READY;
    while (result == VK_NOT_READY && gs_nanoseconds() < deadline) {
        result = gs_vk.vkGetFenceStatus(device, stream->fence);
    }
    // The buffers are in use until the work ends or the device is lost, so a wait that fails for
    // lack of memory is tried again.
    for (int failures = 0; failures < 3 && result != VK_SUCCESS && result != VK_ERROR_DEVICE_LOST;
         failures += result != VK_TIMEOUT) {
        if (result == VK_TIMEOUT && should_abandon(stream)) {
            break;
        }
        result = gs_vk.vkWaitForFences(device, 1, &stream->fence, true, poll_nanoseconds);
    }
    return result;
}

static gs_status give_up_device(const gs_stream *stream) {
    stream->queue->context->lost = true;
    return gs_check(VK_ERROR_DEVICE_LOST, "finish its work");
}

gs_status gs_stream_wait(gs_stream *stream) {
    gs_context *context = stream->queue->context;
    if (stream->state != SUBMITTED) {
        return stream->state == ABANDONED ? gs_check_context(context) : GS_OK;
    }
    stream->state = IDLE;
    const uint64_t since = gs_nanoseconds();
    const VkResult result = wait_for_fence(stream);
    if (result == VK_TIMEOUT) {
        stream->state = ABANDONED;
        context->abandoned++;
        return gs_check_context(context);
    }
    if (result != VK_SUCCESS) {
        return give_up_device(stream);
    }
    gs_load_ended(&stream->load, since);
    return GS_OK;
}

gs_status gs_stream_read(gs_stream *stream, const gs_buffer *source, const gs_buffer *pinned,
                         size_t bytes) {
    memset(pinned->mapped, 0, bytes);
    GS_TRY(gs_buffer_flush(pinned, bytes));
    VkCommandBuffer buffer = NULL;
    GS_TRY(command_buffer(stream, &buffer));
    gs_record_barrier(buffer, VK_PIPELINE_STAGE_TRANSFER_BIT, VK_ACCESS_TRANSFER_READ_BIT);
    GS_TRY(gs_stream_copy(stream, source, pinned, (VkBufferCopy){.size = bytes}));
    GS_TRY(gs_stream_show_to_host(stream));
    GS_TRY(gs_stream_submit(stream));
    GS_TRY(gs_stream_wait(stream));
    return gs_buffer_invalidate(pinned, bytes);
}

gs_status gs_stream_confirm(gs_stream *stream, const gs_buffer *receipt) {
    volatile uint32_t *written = (volatile uint32_t *)receipt->mapped;
    *written = 0;
    GS_TRY(gs_buffer_flush(receipt, sizeof *written));
    VkCommandBuffer buffer = NULL;
    GS_TRY(command_buffer(stream, &buffer));
    gs_vk.vkCmdFillBuffer(buffer, receipt->handle, 0, sizeof *written, 1);
    GS_TRY(gs_stream_show_to_host(stream));
    GS_TRY(gs_stream_submit(stream));
    GS_TRY(gs_stream_wait(stream));
    GS_TRY(gs_buffer_invalidate(receipt, sizeof *written));
    return *written ? GS_OK : give_up_device(stream);
}
