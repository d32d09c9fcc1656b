#include "vulkan/plan/runner.h"

#include "common/keys.h"
#include "vulkan/driver/timestamps.h"

#include <string.h>

extern const gs_shader gs_fill_shader;

// The buffers of a plan

// The unused end of an output buffer.
typedef struct room {
    uint64_t address;
    size_t bytes;
} room;

static room room_in(const gs_buffer *buffer) {
    return buffer ? (room){buffer->address, buffer->capacity} : (room){0};
}

// The address of `bytes` in either output, or 0 if neither has the room.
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

// Indices cannot be written over the input directly. Nor can values if the last pass still reads
// the input, to recover the bits of zeros and NaNs, or if several elements share a word.
static bool needs_copy_of_input(const gs_request *sort) {
    const bool recovers =
        gs_is_float(sort->input.dtype) && (sort->order.stable || sort->indices.buffer);
    return sort->indices.buffer == sort->input.buffer ||
           (sort->values.buffer == sort->input.buffer && (recovers || sort->input.dtype.size < 4));
}

static gs_status replace_scratch(gs_runner *runner, gs_role role, size_t bytes) {
    if (runner->scratch[role]) { // An earlier plan may still be using it.
        GS_TRY(gs_runner_wait(runner));
        gs_buffer_release(runner->scratch[role]);
        runner->scratch[role] = NULL;
    }
    return gs_buffer_acquire(runner->gpu->device, bytes, &runner->scratch[role]);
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

    // Until the last pass, the outputs can serve as scratch. The input never can.
    room rooms[2] = {room_in(sort->values.buffer == input ? NULL : sort->values.buffer),
                     room_in(sort->indices.buffer)};
    for (gs_role role = GS_EVEN_KEYS; role < GS_ROLES; role++) {
        const size_t bytes = plan->bytes[role];
        addresses[role] = plan->needs_own[role] ? 0 : borrow(rooms, bytes);
        if (!addresses[role] && bytes > room_in(scratch[role]).bytes) {
            GS_TRY(replace_scratch(runner, role, bytes));
        }
        addresses[role] = addresses[role] ? addresses[role] : room_in(scratch[role]).address;
    }
    return GS_OK;
}

static void bind_addresses(gs_planned_dispatch *planned, const uint64_t addresses[GS_ROLES]) {
    for (size_t i = 0; i < planned->binding_count; i++) {
        unsigned char *field = planned->constants + planned->bindings[i].field;
        uint64_t address = 0;
        memcpy(&address, field, sizeof address);
        address += addresses[planned->bindings[i].role];
        memcpy(field, &address, sizeof address);
    }
}

// Recording and profiling

// `overwrites_input` says that the plan's output is its input.
static gs_status record(gs_runner *runner, const gs_plan *plan, bool overwrites_input,
                        VkQueryPool timestamps) {
    for (uint32_t i = 0; i < plan->count; i++) {
        // Stopping halfway through writing over the input would lose values.
        if (overwrites_input && plan->dispatches[i].writes_output) {
            runner->cancel = NULL;
        }
        GS_TRY(gs_stream_timestamp(runner->stream, timestamps, i));
        GS_TRY(gs_stream_dispatch(runner->stream, &plan->dispatches[i].dispatch, runner->cancel));
    }
    return gs_stream_timestamp(runner->stream, timestamps, plan->count);
}

static gs_status run_timed(gs_runner *runner, const gs_plan *plan, bool overwrites_input,
                           gs_profile_step *entries) {
    const gs_context *context = &runner->gpu->device->context;
    VkQueryPool timestamps = NULL;
    GS_TRY(gs_timestamps_create(context, plan->count, &timestamps));
    gs_status status = record(runner, plan, overwrites_input, timestamps);
    status = status ? status : gs_stream_submit(runner->stream);
    const gs_status waited = gs_stream_wait(runner->stream);
    status = status ? status : waited;
    status = status ? status : gs_confirm_work(runner->gpu);
    status = status ? status : gs_timestamps_read(context, timestamps, entries, plan->count);
    gs_vk.vkDestroyQueryPool(context->handle, timestamps, NULL);
    return status;
}

// Returns the first of the new entries, or null if there is no profile or no room left in it.
static gs_profile_step *list_in_profile(gs_profile *profile, const gs_plan *plan) {
    if (!profile || profile->count + plan->count > GS_MAX_STEPS) {
        return NULL;
    }
    for (size_t i = 0; i < plan->count; i++) {
        const gs_compute_kernel *it = &plan->dispatches[i].dispatch.kernel;
        profile->steps[profile->count++] = (gs_profile_step){
            it->shader->name, it->threads, it->items, it->ways, plan->dispatches[i].bytes, 0};
    }
    return &profile->steps[profile->count - plan->count];
}

// Compiling a plan's kernels first lets that happen in parallel, and lets it fail before anything
// is written. A very long plan only repeats the kernels of its beginning.
static gs_status compile_kernels(const gs_runner *runner, const gs_plan *plan) {
    gs_compute_kernel kernels[GS_MAX_DISPATCHES];
    const size_t count = gs_min(plan->count, sizeof kernels / sizeof *kernels);
    for (size_t i = 0; i < count; i++) {
        kernels[i] = plan->dispatches[i].dispatch.kernel;
    }
    return gs_pipelines_require(&runner->gpu->device->pipelines, kernels, count, runner->cancel);
}

gs_status gs_record_plan(gs_runner *runner, const gs_request *sort, const gs_plan *plan) {
    gs_profile_step *entries = list_in_profile(runner->profile, plan);
    if (gs_is_dry_run(runner)) {
        return GS_OK;
    }
    GS_TRY(compile_kernels(runner, plan));
    uint64_t addresses[GS_ROLES] = {0};
    GS_TRY(find_buffers(runner, sort, plan, addresses));
    for (size_t i = 0; i < plan->count; i++) {
        bind_addresses(&plan->dispatches[i], addresses);
    }
    const bool overwrites_input = sort->values.buffer == sort->input.buffer;
    return entries ? run_timed(runner, plan, overwrites_input, entries)
                   : record(runner, plan, overwrites_input, NULL);
}

gs_status gs_runner_dispatch(gs_runner *runner, const gs_dispatch *dispatch) {
    gs_planned_dispatch only = {.dispatch = *dispatch};
    const gs_plan plan = {.dispatches = &only, .count = 1};
    gs_profile_step *entry = list_in_profile(runner->profile, &plan);
    if (gs_is_dry_run(runner)) {
        return GS_OK;
    }
    return entry ? run_timed(runner, &plan, false, entry) : record(runner, &plan, false, NULL);
}

// Buffers that the runner holds

static gs_status hold(gs_runner *runner, gs_memory *memory, size_t bytes, gs_buffer **buffer) {
    if (runner->held_count == GS_MAX_HELD_BUFFERS) {
        (void)gs_fail(GS_INVALID_ARGUMENT, "a call may hold only %d buffers", GS_MAX_HELD_BUFFERS);
        return GS_INVALID_ARGUMENT;
    }
    GS_TRY(gs_memory_acquire(memory, bytes, buffer));
    runner->held[runner->held_count++] = *buffer;
    return GS_OK;
}

gs_status gs_runner_scratch(gs_runner *runner, size_t bytes, gs_buffer **buffer) {
    return hold(runner, &runner->gpu->device->local, bytes, buffer);
}

gs_dispatch gs_filling(const gs_gpu *gpu, const gs_fill_constants *fill) {
    return gs_elementwise(gpu, &gs_fill_shader, gpu->tuning.fill, fill->blocks, 0, fill,
                          sizeof *fill);
}

gs_status gs_runner_zeros(gs_runner *runner, size_t bytes, gs_buffer **buffer) {
    GS_TRY(gs_runner_scratch(runner, bytes, buffer));
    const gs_fill_constants fill = {.target = (*buffer)->address,
                                    .blocks = gs_ceil_div(bytes, GS_FILL_BLOCK)};
    const gs_dispatch dispatch = gs_filling(runner->gpu, &fill);
    return gs_runner_dispatch(runner, &dispatch);
}

gs_status gs_runner_upload(gs_runner *runner, const void *host, size_t bytes, gs_buffer **buffer) {
    gs_buffer *pinned = NULL;
    GS_TRY(hold(runner, &runner->gpu->device->pinned, bytes, &pinned));
    GS_TRY(gs_runner_scratch(runner, bytes, buffer));
    memcpy(pinned->mapped, host, bytes);
    GS_TRY(gs_buffer_flush(pinned, bytes));
    return gs_stream_copy(runner->stream, pinned, *buffer, (VkBufferCopy){.size = bytes});
}

gs_status gs_runner_wait(const gs_runner *runner) {
    GS_TRY(gs_stream_submit(runner->stream));
    return gs_stream_wait(runner->stream);
}

gs_status gs_runner_read(const gs_runner *runner, const gs_buffer *buffer, void *host,
                         size_t bytes) {
    if (gs_is_dry_run(runner)) {
        memset(host, 0, bytes);
        return GS_OK;
    }
    gs_buffer *pinned = NULL;
    GS_TRY(gs_memory_acquire(&runner->gpu->device->pinned, bytes, &pinned));
    const gs_status status = gs_stream_read(runner->stream, buffer, pinned, bytes);
    if (status == GS_OK) {
        memcpy(host, pinned->mapped, bytes);
    }
    gs_buffer_release(pinned);
    return status;
}

// Opening and finishing

gs_status gs_runner_open(const gs_gpu *gpu, gs_cancel *cancel, gs_profile *profile,
                         gs_runner *runner) {
    *runner = (gs_runner){.gpu = gpu, .cancel = cancel, .profile = profile};
    return gs_open_compute_stream(gpu, &runner->stream);
}

gs_status gs_runner_finish(gs_runner *runner, gs_status status) {
    if (runner->stream) {
        status = status ? status : gs_stream_submit(runner->stream);
        const gs_status waited = gs_stream_wait(runner->stream);
        status = status ? status : waited;
        gs_stream_close(runner->stream);
    }
    for (gs_role role = 0; role < GS_ROLES; role++) {
        gs_buffer_release(runner->scratch[role]);
    }
    for (size_t i = 0; i < runner->held_count; i++) {
        gs_buffer_release(runner->held[i]);
    }
    *runner = (gs_runner){0};
    return status;
}
