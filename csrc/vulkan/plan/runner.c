#include "vulkan/plan/runner.h"

#include "vulkan/driver/timestamps.h"

#include <string.h>

// The unused end of an output buffer.
typedef struct room {
    uint64_t address;
    size_t bytes;
} room;

static room room_in(const gs_buffer *buffer) {
    return buffer ? (room){buffer->address, buffer->capacity} : (room){0};
}

// 0 if neither has the room.
static uint64_t borrow(room rooms[2], size_t bytes) {
    for (int i = 0; i < 2; i++) {
        if (bytes <= rooms[i].bytes) {
            rooms[i].address += bytes;
            rooms[i].bytes -= bytes;
            return rooms[i].address - bytes;
        }
    }
    return 0;
}

// Indices may not replace the input. Nor may values if the last stage reads it meanwhile: to
// recover zeros and NaNs, or because narrow elements share words.
static bool needs_copy_of_input(const gs_request *sort) {
    const bool recovers =
        gs_is_float(sort->input.dtype) && (sort->order.stable || sort->indices.buffer);
    return sort->indices.buffer == sort->input.buffer ||
           (sort->values.buffer == sort->input.buffer && (recovers || sort->input.dtype.size < 4));
}

static gs_status find_buffers(gs_running_sort *running, const gs_request *sort, const gs_plan *plan,
                              uint64_t addresses[GS_ROLES]) {
    const gs_buffer *input = sort->input.buffer;
    gs_device *device = running->gpu->device;
    gs_buffer **scratch = running->scratch;
    if (needs_copy_of_input(sort) && !scratch[GS_INPUT]) {
        GS_TRY(gs_buffer_acquire(device, input->size, &scratch[GS_INPUT]));
        GS_TRY(gs_stream_copy(running->stream, input, scratch[GS_INPUT],
                              (VkBufferCopy){.size = input->size}));
    }
    addresses[GS_INPUT] = (scratch[GS_INPUT] ? scratch[GS_INPUT] : input)->address;
    addresses[GS_VALUES] = room_in(sort->values.buffer).address;
    addresses[GS_INDICES] = room_in(sort->indices.buffer).address;

    // The outputs are free until the last stage. The input never is.
    room rooms[2] = {room_in(sort->values.buffer == input ? NULL : sort->values.buffer),
                     room_in(sort->indices.buffer)};
    for (gs_role role = GS_EVEN_KEYS; role < GS_ROLES; role++) {
        const size_t bytes = plan->bytes[role];
        addresses[role] = plan->needs_own[role] ? 0 : borrow(rooms, bytes);
        if (!addresses[role] && bytes > room_in(scratch[role]).bytes) {
            gs_buffer_release(scratch[role]);
            scratch[role] = NULL;
            GS_TRY(gs_buffer_acquire(device, bytes, &scratch[role]));
        }
        addresses[role] = addresses[role] ? addresses[role] : room_in(scratch[role]).address;
    }
    return GS_OK;
}

static gs_status record_steps(gs_running_sort *running, const gs_request *sort, const gs_plan *plan,
                              VkQueryPool timestamps) {
    uint64_t addresses[GS_ROLES] = {0};
    GS_TRY(find_buffers(running, sort, plan, addresses));
    for (uint32_t i = 0; i < plan->step_count; i++) {
        gs_step *step = &plan->steps[i];
        for (const gs_binding *it = step->bindings; it < step->bindings + step->binding_count;
             it++) {
            step->constants.fields[it->field] += addresses[it->role];
        }
        // Stopping halfway through writing over the input would lose values.
        if (sort->values.buffer == sort->input.buffer && step->writes_output) {
            running->cancel = NULL;
        }
        GS_TRY(gs_stream_timestamp(running->stream, timestamps, i));
        GS_TRY(gs_stream_dispatch(running->stream, &step->dispatch, running->cancel));
    }
    return gs_stream_timestamp(running->stream, timestamps, plan->step_count);
}

static gs_status time_steps(gs_running_sort *running, const gs_request *sort, const gs_plan *plan,
                            gs_profile_step *steps) {
    const gs_context *context = &running->gpu->device->context;
    VkQueryPool timestamps = NULL;
    GS_TRY(gs_timestamps_create(context, plan->step_count, &timestamps));
    gs_status status = record_steps(running, sort, plan, timestamps);
    status = status ? status : gs_stream_submit(running->stream);
    const gs_status waited = gs_stream_wait(running->stream);
    status = status ? status : waited;
    status = status ? status : gs_confirm_work(running->gpu);
    status = status ? status : gs_timestamps_read(context, timestamps, steps, plan->step_count);
    gs_vk.vkDestroyQueryPool(context->handle, timestamps, NULL);
    return status;
}

// Null if there is no profile, or no room left in it.
static gs_profile_step *describe_steps(gs_profile *profile, const gs_plan *plan) {
    if (!profile || profile->count + plan->step_count > GS_MAX_STEPS) {
        return NULL;
    }
    for (const gs_step *step = plan->steps; step < plan->steps + plan->step_count; step++) {
        const gs_kernel *it = &step->dispatch.kernel;
        profile->steps[profile->count++] =
            (gs_profile_step){it->shader->name, it->threads, it->items, it->ways, step->bytes, 0};
    }
    return &profile->steps[profile->count - plan->step_count];
}

// Side by side, and before anything is written. The steps of a very long plan repeat their kernels.
static gs_status compile_kernels(const gs_running_sort *running, const gs_plan *plan) {
    gs_kernel kernels[2 * GS_MAX_STEPS];
    const size_t count = gs_min(plan->step_count, sizeof kernels / sizeof *kernels);
    for (size_t i = 0; i < count; i++) {
        kernels[i] = plan->steps[i].dispatch.kernel;
    }
    return gs_pipelines_require(&running->gpu->device->pipelines, kernels, count, running->cancel);
}

gs_status gs_record_plan(gs_running_sort *running, const gs_request *sort, const gs_plan *plan) {
    gs_profile_step *profiled = describe_steps(sort->profile, plan);
    if (sort->profile && sort->profile->is_dry_run) {
        return GS_OK;
    }
    GS_TRY(compile_kernels(running, plan));
    return profiled ? time_steps(running, sort, plan, profiled)
                    : record_steps(running, sort, plan, NULL);
}

gs_status gs_read_back(const gs_running_sort *running, const gs_buffer *buffer, void *host,
                       size_t bytes) {
    gs_stream *stream = running->stream;
    gs_buffer *pinned = NULL;
    GS_TRY(gs_memory_acquire(&running->gpu->device->pinned, bytes, &pinned));
    const gs_status status = gs_stream_read(stream, buffer, pinned, bytes);
    if (status == GS_OK) {
        memcpy(host, pinned->mapped, bytes);
    }
    gs_buffer_release(pinned);
    return status;
}

gs_status gs_sort_open(const gs_gpu *gpu, gs_cancel *cancel, gs_running_sort *running) {
    *running = (gs_running_sort){.gpu = gpu, .cancel = cancel};
    return gs_stream_open(&gpu->device->compute, gpu->tuning.pacing, &running->stream);
}

gs_status gs_sort_start(const gs_gpu *gpu, const gs_request *sort, gs_cancel *cancel,
                        gs_running_sort *running) {
    gs_step steps[GS_MAX_STEPS];
    gs_plan plan = {.steps = steps};
    gs_plan_merge_sort(&plan, gpu, sort);
    GS_TRY(gs_sort_open(gpu, cancel, running));
    GS_TRY(gs_record_plan(running, sort, &plan));
    return gs_stream_submit(running->stream);
}

gs_status gs_sort_finish(gs_running_sort *running) {
    const gs_status status = running->stream ? gs_stream_wait(running->stream) : GS_OK;
    gs_stream_close(running->stream);
    for (gs_role role = 0; role < GS_ROLES; role++) {
        gs_buffer_release(running->scratch[role]);
    }
    *running = (gs_running_sort){0};
    return status;
}
