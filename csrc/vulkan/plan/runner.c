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

static gs_status find_buffers(gs_runner *runner, const gs_request *sort, const gs_plan *plan,
                              uint64_t addresses[GS_ROLES]) {
    const gs_buffer *input = sort->input.buffer;
    gs_device *device = runner->gpu->device;
    gs_buffer **scratch = runner->scratch;
    if (needs_copy_of_input(sort) && !scratch[GS_INPUT]) {
        GS_TRY(gs_buffer_acquire(device, input->size, &scratch[GS_INPUT]));
        GS_TRY(gs_stream_copy(runner->stream, input, scratch[GS_INPUT],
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

static gs_status record_dispatches(gs_runner *runner, const gs_request *sort, const gs_plan *plan,
                                   VkQueryPool timestamps) {
    uint64_t addresses[GS_ROLES] = {0};
    GS_TRY(find_buffers(runner, sort, plan, addresses));
    for (uint32_t i = 0; i < plan->count; i++) {
        gs_planned_dispatch *planned = &plan->dispatches[i];
        for (const gs_binding *it = planned->bindings;
             it < planned->bindings + planned->binding_count; it++) {
            planned->constants.fields[it->field] += addresses[it->role];
        }
        // Stopping halfway through writing over the input would lose values.
        if (sort->values.buffer == sort->input.buffer && planned->writes_output) {
            runner->cancel = NULL;
        }
        GS_TRY(gs_stream_timestamp(runner->stream, timestamps, i));
        GS_TRY(gs_stream_dispatch(runner->stream, &planned->dispatch, runner->cancel));
    }
    return gs_stream_timestamp(runner->stream, timestamps, plan->count);
}

static gs_status time_dispatches(gs_runner *runner, const gs_request *sort, const gs_plan *plan,
                                 gs_profile_step *steps) {
    const gs_context *context = &runner->gpu->device->context;
    VkQueryPool timestamps = NULL;
    GS_TRY(gs_timestamps_create(context, plan->count, &timestamps));
    gs_status status = record_dispatches(runner, sort, plan, timestamps);
    status = status ? status : gs_stream_submit(runner->stream);
    const gs_status waited = gs_stream_wait(runner->stream);
    status = status ? status : waited;
    status = status ? status : gs_confirm_work(runner->gpu);
    status = status ? status : gs_timestamps_read(context, timestamps, steps, plan->count);
    gs_vk.vkDestroyQueryPool(context->handle, timestamps, NULL);
    return status;
}

// Null if there is no profile, or no room left in it.
static gs_profile_step *describe_dispatches(gs_profile *profile, const gs_plan *plan) {
    if (!profile || profile->count + plan->count > GS_MAX_STEPS) {
        return NULL;
    }
    for (const gs_planned_dispatch *planned = plan->dispatches;
         planned < plan->dispatches + plan->count; planned++) {
        const gs_compute_kernel *it = &planned->dispatch.kernel;
        profile->steps[profile->count++] = (gs_profile_step){
            it->shader->name, it->threads, it->items, it->ways, planned->bytes, 0};
    }
    return &profile->steps[profile->count - plan->count];
}

// Side by side, and before anything is written. The dispatches of a very long plan repeat their
// kernels.
static gs_status compile_kernels(const gs_runner *runner, const gs_plan *plan) {
    gs_compute_kernel kernels[2 * GS_MAX_STEPS];
    const size_t count = gs_min(plan->count, sizeof kernels / sizeof *kernels);
    for (size_t i = 0; i < count; i++) {
        kernels[i] = plan->dispatches[i].dispatch.kernel;
    }
    return gs_pipelines_require(&runner->gpu->device->pipelines, kernels, count, runner->cancel);
}

gs_status gs_record_plan(gs_runner *runner, const gs_request *sort, const gs_plan *plan) {
    gs_profile_step *profiled = describe_dispatches(sort->profile, plan);
    if (sort->profile && sort->profile->is_dry_run) {
        return GS_OK;
    }
    GS_TRY(compile_kernels(runner, plan));
    return profiled ? time_dispatches(runner, sort, plan, profiled)
                    : record_dispatches(runner, sort, plan, NULL);
}

gs_status gs_read_back(const gs_runner *runner, const gs_buffer *buffer, void *host, size_t bytes) {
    gs_stream *stream = runner->stream;
    gs_buffer *pinned = NULL;
    GS_TRY(gs_memory_acquire(&runner->gpu->device->pinned, bytes, &pinned));
    const gs_status status = gs_stream_read(stream, buffer, pinned, bytes);
    if (status == GS_OK) {
        memcpy(host, pinned->mapped, bytes);
    }
    gs_buffer_release(pinned);
    return status;
}

gs_status gs_runner_open(const gs_gpu *gpu, gs_cancel *cancel, gs_runner *runner) {
    *runner = (gs_runner){.gpu = gpu, .cancel = cancel};
    return gs_stream_open(&gpu->device->compute, gpu->tuning.pacing, &runner->stream);
}

gs_status gs_sort_start(const gs_gpu *gpu, const gs_request *sort, gs_cancel *cancel,
                        gs_runner *runner) {
    gs_planned_dispatch dispatches[GS_MAX_STEPS];
    gs_plan plan = {.dispatches = dispatches};
    gs_plan_merge_sort(&plan, gpu, sort);
    GS_TRY(gs_runner_open(gpu, cancel, runner));
    GS_TRY(gs_record_plan(runner, sort, &plan));
    return gs_stream_submit(runner->stream);
}

gs_status gs_runner_finish(gs_runner *runner) {
    const gs_status status = runner->stream ? gs_stream_wait(runner->stream) : GS_OK;
    gs_stream_close(runner->stream);
    for (gs_role role = 0; role < GS_ROLES; role++) {
        gs_buffer_release(runner->scratch[role]);
    }
    *runner = (gs_runner){0};
    return status;
}
