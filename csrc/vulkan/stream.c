#include "vulkan/stream.h"

#include "common/arithmetic.h"
#include "common/clock.h"
#include "vulkan/device.h"

typedef enum stream_state {
    IDLE,
    RECORDING,
    SUBMITTED,
} stream_state;

struct gs_stream {
    gs_queue *queue;
    VkCommandPool pool;
    VkCommandBuffer commands;
    VkFence fence;

    stream_state state;
    size_t recorded_items;
    size_t submission_items;
    uint64_t spin_nanoseconds;
    gs_stream *next_idle;
};

void gs_queue_init(gs_queue *queue, gs_device *device, uint32_t family) {
    *queue = (gs_queue){.device = device, .family = family};
    gs_vk.vkGetDeviceQueue(device->handle, family, 0, &queue->handle);
    pthread_mutex_init(&queue->submitting, NULL);
    pthread_mutex_init(&queue->lock, NULL);
}

static void destroy_stream(gs_stream *stream) {
    VkDevice device = stream->queue->device->handle;
    gs_vk.vkDestroyFence(device, stream->fence, NULL);
    gs_vk.vkDestroyCommandPool(device, stream->pool, NULL);
    free(stream);
}

static gs_stream *take_idle_stream(gs_queue *queue) {
    pthread_mutex_lock(&queue->lock);
    gs_stream *stream = queue->idle;
    queue->idle = stream ? stream->next_idle : NULL;
    pthread_mutex_unlock(&queue->lock);
    return stream;
}

void gs_queue_free_streams(gs_queue *queue) {
    for (gs_stream *stream = take_idle_stream(queue); stream; stream = take_idle_stream(queue)) {
        destroy_stream(stream);
    }
}

void gs_queue_destroy(gs_queue *queue) {
    gs_queue_free_streams(queue);
    pthread_mutex_destroy(&queue->submitting);
    pthread_mutex_destroy(&queue->lock);
}

static gs_status equip_stream(gs_stream *stream) {
    gs_device *device = stream->queue->device;
    const VkCommandPoolCreateInfo pool_info = {
        .sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
        .flags = VK_COMMAND_POOL_CREATE_TRANSIENT_BIT,
        .queueFamilyIndex = stream->queue->family,
    };
    VkCommandPool pool = NULL;
    GS_TRY(gs_check(gs_vk.vkCreateCommandPool(device->handle, &pool_info, NULL, &pool),
                    "create a command pool"));
    stream->pool = pool;

    const VkCommandBufferAllocateInfo commands_info = {
        .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
        .commandPool = pool,
        .level = VK_COMMAND_BUFFER_LEVEL_PRIMARY,
        .commandBufferCount = 1,
    };
    GS_TRY(
        gs_check(gs_vk.vkAllocateCommandBuffers(device->handle, &commands_info, &stream->commands),
                 "allocate a command buffer"));

    const VkFenceCreateInfo fence_info = {.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
    VkFence fence = NULL;
    GS_TRY(
        gs_check(gs_vk.vkCreateFence(device->handle, &fence_info, NULL, &fence), "create a fence"));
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

gs_status gs_stream_open(gs_queue *queue, const gs_tuning *tuning, gs_stream **stream) {
    *stream = take_idle_stream(queue);
    if (!*stream) {
        GS_TRY(create_stream(queue, stream));
    }
    (*stream)->submission_items = tuning->submission_items;
    (*stream)->spin_nanoseconds = tuning->spin_microseconds * UINT64_C(1000);
    return GS_OK;
}

void gs_stream_close(gs_stream *stream) {
    if (!stream) {
        return;
    }
    (void)gs_stream_wait(stream);
    stream->state = IDLE;
    gs_queue *queue = stream->queue;
    pthread_mutex_lock(&queue->lock);
    stream->next_idle = queue->idle;
    queue->idle = stream;
    pthread_mutex_unlock(&queue->lock);
}

// Makes all that earlier commands wrote visible to `stages`.
static void record_barrier(const gs_stream *stream, VkPipelineStageFlags stages,
                           VkAccessFlags accesses) {
    const VkMemoryBarrier barrier = {
        .sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
        .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
        .dstAccessMask = accesses,
    };
    gs_vk.vkCmdPipelineBarrier(stream->commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, stages, 0, 1,
                               &barrier, 0, NULL, 0, NULL);
}

static gs_status start_recording(gs_stream *stream) {
    if (stream->state == RECORDING) {
        return GS_OK;
    }
    GS_TRY(gs_stream_wait(stream));
    const gs_device *device = stream->queue->device;
    GS_TRY(gs_check_device(device));
    GS_TRY(gs_check(gs_vk.vkResetFences(device->handle, 1, &stream->fence), "reset a fence"));
    GS_TRY(gs_check(gs_vk.vkResetCommandPool(device->handle, stream->pool, 0), "reset commands"));
    const VkCommandBufferBeginInfo info = {
        .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
        .flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT,
    };
    GS_TRY(gs_check(gs_vk.vkBeginCommandBuffer(stream->commands, &info), "record commands"));
    stream->state = RECORDING;
    stream->recorded_items = 0;
    return GS_OK;
}

gs_status gs_stream_dispatch(gs_stream *stream, const gs_dispatch *dispatch, gs_cancel *cancel) {
    gs_device *device = stream->queue->device;
    VkPipelineLayout layout = device->pipelines.layout;
    VkPipeline pipeline = NULL;
    GS_TRY(gs_pipeline_for(&device->pipelines, &dispatch->kernel, &pipeline));
    const size_t group_items = gs_ceil_div(dispatch->items, dispatch->groups);
    const size_t slice =
        gs_min(gs_ceil_div(stream->submission_items, group_items), device->adapter->max_groups);

    for (size_t first = 0; first < dispatch->groups; first += slice) {
        if (stream->state == RECORDING && stream->recorded_items >= stream->submission_items) {
            GS_TRY(gs_stream_submit(stream));
            if (gs_should_stop(cancel, 0)) {
                return GS_CANCELLED;
            }
        }
        GS_TRY(start_recording(stream));
        if (first == 0 && stream->recorded_items > 0) {
            record_barrier(stream, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT,
                           VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_SHADER_WRITE_BIT);
        }
        const uint32_t first_group = first;
        const uint32_t groups = gs_min(slice, dispatch->groups - first);
        VkCommandBuffer commands = stream->commands;
        gs_vk.vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
        gs_vk.vkCmdPushConstants(commands, layout, VK_SHADER_STAGE_COMPUTE_BIT, 0,
                                 dispatch->constants_size, dispatch->constants);
        if (first_group > 0) {
            gs_vk.vkCmdPushConstants(commands, layout, VK_SHADER_STAGE_COMPUTE_BIT, 0,
                                     sizeof first_group, &first_group);
        }
        gs_vk.vkCmdDispatch(commands, groups, 1, 1);
        stream->recorded_items += groups * group_items;
    }
    return GS_OK;
}

gs_status gs_stream_copy(gs_stream *stream, const gs_buffer *source, const gs_buffer *target,
                         VkBufferCopy range) {
    GS_TRY(start_recording(stream));
    gs_vk.vkCmdCopyBuffer(stream->commands, source->handle, target->handle, 1, &range);
    stream->recorded_items += gs_ceil_div(range.size, sizeof(uint32_t));
    return GS_OK;
}

gs_status gs_stream_timestamp(gs_stream *stream, VkQueryPool pool, uint32_t query) {
    GS_TRY(start_recording(stream));
    gs_vk.vkCmdResetQueryPool(stream->commands, pool, query, 1);
    gs_vk.vkCmdWriteTimestamp(stream->commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, pool, query);
    return GS_OK;
}

void gs_stream_show_to_host(gs_stream *stream) {
    record_barrier(stream, VK_PIPELINE_STAGE_HOST_BIT, VK_ACCESS_HOST_READ_BIT);
}

// Threads that sleep for the queue wake one after another, which takes longer than their turns do.
static void lock_queue(const gs_stream *stream) {
    const uint64_t deadline = gs_nanoseconds() + stream->spin_nanoseconds;
    while (pthread_mutex_trylock(&stream->queue->submitting) != 0) {
        if (gs_nanoseconds() >= deadline) {
            pthread_mutex_lock(&stream->queue->submitting);
            return;
        }
    }
}

gs_status gs_stream_submit(gs_stream *stream) {
    gs_queue *queue = stream->queue;
    stream->state = IDLE;
    GS_TRY(gs_check(gs_vk.vkEndCommandBuffer(stream->commands), "record commands"));

    const VkSubmitInfo info = {
        .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
        .commandBufferCount = 1,
        .pCommandBuffers = &stream->commands,
    };
    lock_queue(stream);
    const VkResult result = gs_vk.vkQueueSubmit(queue->handle, 1, &info, stream->fence);
    pthread_mutex_unlock(&queue->submitting);
    if (result == VK_ERROR_DEVICE_LOST) {
        queue->device->lost = true;
    }
    GS_TRY(gs_check(result, "submit work"));
    stream->state = SUBMITTED;
    return GS_OK;
}

// Waking a sleeping thread takes longer than a small sort, so the wait starts by polling.
static VkResult wait_for_fence(const gs_stream *stream) {
    VkDevice device = stream->queue->device->handle;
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
    stream->queue->device->lost = true;
    return gs_check(VK_ERROR_DEVICE_LOST, "finish its work");
}

gs_status gs_stream_wait(gs_stream *stream) {
    if (stream->state != SUBMITTED) {
        return GS_OK;
    }
    stream->state = IDLE;
    return wait_for_fence(stream) == VK_SUCCESS ? GS_OK : give_up_device(stream);
}

static gs_status collect_receipt(gs_stream *stream, const gs_buffer *receipt) {
    volatile uint32_t *written = (volatile uint32_t *)receipt->mapped;
    *written = 0;
    GS_TRY(start_recording(stream));
    gs_vk.vkCmdFillBuffer(stream->commands, receipt->handle, 0, sizeof *written, 1);
    gs_stream_show_to_host(stream);
    GS_TRY(gs_stream_submit(stream));
    GS_TRY(gs_stream_wait(stream));
    return *written ? GS_OK : give_up_device(stream);
}

gs_status gs_confirm_work(gs_device *device, const gs_tuning *tuning) {
    gs_buffer *receipt = NULL;
    gs_stream *stream = NULL;
    gs_status status = gs_memory_acquire(&device->pinned, sizeof(uint32_t), &receipt);
    status = status ? status : gs_stream_open(&device->compute, tuning, &stream);
    status = status ? status : collect_receipt(stream, receipt);
    gs_stream_close(stream);
    gs_buffer_release(receipt);
    return status;
}

gs_status gs_run_kernel(gs_device *device, const gs_tuning *tuning, const gs_dispatch *dispatch) {
    gs_stream *stream = NULL;
    GS_TRY(gs_stream_open(&device->compute, tuning, &stream));
    gs_status status = gs_stream_dispatch(stream, dispatch, NULL);
    status = status ? status : gs_stream_submit(stream);
    status = status ? status : gs_stream_wait(stream);
    gs_stream_close(stream);
    return status;
}
