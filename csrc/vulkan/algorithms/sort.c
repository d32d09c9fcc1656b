// Gives a plan its buffers, and runs it.
#include "vulkan/algorithms/sort.h"

#include "vulkan/driver/timestamps.h"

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
        sort->input.dtype.kind == GS_FLOAT && (sort->order.stable || sort->indices.buffer);
    return sort->indices.buffer == sort->input.buffer ||
           (sort->values.buffer == sort->input.buffer && (recovers || sort->input.dtype.size < 4));
}

static gs_status give_buffers(const gs_gpu *gpu, const gs_request *sort, const gs_kernel_plan *plan,
                              gs_running_sort *running) {
    uint64_t addresses[GS_ROLES] = {
        [GS_INPUT] = sort->input.buffer->address,
        [GS_VALUES] = room_in(sort->values.buffer).address,
        [GS_INDICES] = room_in(sort->indices.buffer).address,
    };
    gs_buffer **scratch = running->scratch;
    // The outputs are free until the last stage. The input never is.
    room rooms[2] = {
        room_in(sort->values.buffer == sort->input.buffer ? NULL : sort->values.buffer),
        room_in(sort->indices.buffer)};
    for (gs_role role = GS_EVEN_KEYS; role < GS_ROLES; role++) {
        const size_t bytes = plan->bytes[role];
        addresses[role] = plan->read_last[role] ? 0 : borrow(rooms, bytes);
        if (bytes > 0 && !addresses[role]) {
            GS_TRY(gs_buffer_acquire(gpu->device, bytes, &scratch[role]));
            addresses[role] = scratch[role]->address;
        }
    }
    if (needs_copy_of_input(sort)) {
        const VkBufferCopy all = {.size = sort->input.buffer->size};
        GS_TRY(gs_buffer_acquire(gpu->device, all.size, &scratch[GS_INPUT]));
        GS_TRY(gs_stream_copy(running->stream, sort->input.buffer, scratch[GS_INPUT], all));
        addresses[GS_INPUT] = scratch[GS_INPUT]->address;
    }
    for (size_t i = 0; i < plan->binding_count; i++) {
        *plan->bindings[i].address = addresses[plan->bindings[i].role];
    }
    return GS_OK;
}

static gs_status submit_plan(const gs_request *sort, const gs_kernel_plan *plan,
                             const gs_running_sort *running, VkQueryPool timestamps) {
    for (uint32_t i = 0; i < plan->step_count; i++) {
        const gs_step *step = &plan->steps[i];
        const bool overwrites_input =
            sort->values.buffer == sort->input.buffer && step->writes_output;
        GS_TRY(gs_stream_timestamp(running->stream, timestamps, i));
        GS_TRY(gs_stream_dispatch(running->stream, &step->dispatch,
                                  overwrites_input ? NULL : running->cancel));
    }
    GS_TRY(gs_stream_timestamp(running->stream, timestamps, plan->step_count));
    return gs_stream_submit(running->stream);
}

static gs_status time_plan(const gs_gpu *gpu, const gs_request *sort, const gs_kernel_plan *plan,
                           const gs_running_sort *running) {
    const gs_context *context = &gpu->device->context;
    VkQueryPool timestamps = NULL;
    GS_TRY(gs_timestamps_create(context, sort->profile, &timestamps));
    gs_status status = submit_plan(sort, plan, running, timestamps);
    const gs_status waited = gs_stream_wait(running->stream);
    status = status ? status : waited;
    status = status ? status : gs_confirm_work(gpu);
    status = status ? status : gs_timestamps_read(context, timestamps, sort->profile);
    gs_vk.vkDestroyQueryPool(context->handle, timestamps, NULL);
    return status;
}

gs_status gs_sort_start(const gs_gpu *gpu, const gs_request *sort, gs_cancel *cancel,
                        gs_running_sort *running) {
    running->cancel = cancel;
    gs_kernel_plan plan;
    gs_plan_sort(&plan, gpu, sort);
    gs_profile *profile = sort->profile;
    gs_kernel kernels[GS_MAX_STEPS];
    for (size_t i = 0; i < plan.step_count; i++) {
        const gs_kernel it = kernels[i] = plan.steps[i].dispatch.kernel;
        if (profile) {
            profile->steps[profile->count++] = (gs_profile_step){
                it.shader->name, it.threads, it.items, it.ways, plan.steps[i].bytes, 0};
        }
    }
    if (profile && profile->is_dry_run) {
        return GS_OK;
    }
    GS_TRY(gs_pipelines_require(&gpu->device->pipelines, kernels, plan.step_count, cancel));
    GS_TRY(gs_stream_open(&gpu->device->compute, gpu->tuning.pacing, &running->stream));
    GS_TRY(give_buffers(gpu, sort, &plan, running));
    return profile ? time_plan(gpu, sort, &plan, running) : submit_plan(sort, &plan, running, NULL);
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

gs_status gs_resident_sort(const gs_gpu *gpu, const gs_request *request, gs_cancel *cancel) {
    gs_running_sort running = {0};
    const gs_status started = gs_sort_start(gpu, request, cancel, &running);
    const gs_status finished = gs_sort_finish(&running);
    return started ? started : finished;
}
