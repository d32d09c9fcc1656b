// Gives a plan its buffers, and runs it.
#include "vulkan/sort.h"

#include "common/arithmetic.h"
#include "vulkan/device.h"
#include "vulkan/plan.h"
#include "vulkan/profile.h"

// Where a stage's keys and indices lie.
typedef struct planes {
    uint64_t keys;
    uint64_t indices;
} planes;

// Stages write to `near` and `far` in turn, such that the last reads `near` and writes `output`.
typedef struct storage {
    planes input;
    planes near;
    planes far;
    planes output;
    uint64_t splits;
} storage;

// The unused end of an output buffer.
typedef struct room {
    uint64_t address;
    size_t bytes;
} room;

static room room_in(const gs_buffer *buffer) {
    return buffer ? (room){buffer->address, buffer->size} : (room){0};
}

static gs_status add_scratch(gs_running_sort *running, gs_device *device, size_t bytes,
                             uint64_t *address) {
    if (bytes > 0) {
        gs_buffer **buffer = &running->scratch[running->scratch_count];
        GS_TRY(gs_buffer_acquire(device, bytes, buffer));
        running->scratch_count++;
        *address = (*buffer)->address;
    }
    return GS_OK;
}

static gs_status borrow_or_add_scratch(gs_running_sort *running, gs_device *device, room rooms[2],
                                       size_t bytes, uint64_t *address) {
    for (int i = 0; i < 2; i++) {
        if (bytes <= rooms[i].bytes) {
            *address = rooms[i].address;
            rooms[i].address += bytes;
            rooms[i].bytes -= bytes;
            return GS_OK;
        }
    }
    return add_scratch(running, device, bytes, address);
}

static const planes *target_of(const storage *s, const gs_plan *plan, size_t stage) {
    const size_t stages_after = plan->stage_count - 1 - stage;
    if (stages_after == 0) {
        return &s->output;
    }
    return stages_after % 2 == 1 ? &s->near : &s->far;
}

static gs_status find_storage(gs_running_sort *running, const gs_resident_sort *sort,
                              const gs_plan *plan, storage *s) {
    size_t key_bytes[2] = {0};
    size_t index_bytes[2] = {0};
    for (size_t i = 0; i < plan->step_count; i++) {
        const gs_step *step = &plan->steps[i];
        const planes *target = target_of(s, plan, step->stage);
        if (target != &s->output) {
            const bool far = target == &s->far;
            key_bytes[far] = gs_max(key_bytes[far], gs_round_up(step->key_bytes, 4));
            index_bytes[far] = gs_max(index_bytes[far], step->index_bytes);
        }
    }
    // The outputs are free until the last stage, which does not read `far`. The input never is.
    room rooms[2] = {room_in(sort->values == sort->input ? NULL : sort->values),
                     room_in(sort->indices)};
    s->input.keys = sort->input->address;
    s->output = (planes){room_in(sort->values).address, room_in(sort->indices).address};
    gs_device *device = gs_device_of(sort->input);
    GS_TRY(add_scratch(running, device, key_bytes[0], &s->near.keys));
    GS_TRY(add_scratch(running, device, index_bytes[0], &s->near.indices));
    GS_TRY(borrow_or_add_scratch(running, device, rooms, key_bytes[1], &s->far.keys));
    GS_TRY(borrow_or_add_scratch(running, device, rooms, index_bytes[1], &s->far.indices));
    return add_scratch(running, device, plan->split_bytes, &s->splits);
}

// The last stage may read the input while it writes the values: to recover zeros and NaNs, or
// because narrow elements share words. A sort in place then needs a copy.
static gs_status protect_input(gs_running_sort *running, const gs_resident_sort *sort, storage *s) {
    const bool recovers = sort->dtype.kind == GS_FLOAT && (sort->order.stable || sort->indices);
    if (sort->values != sort->input || !(recovers || sort->dtype.size < 4)) {
        return GS_OK;
    }
    const size_t bytes = sort->input->size;
    GS_TRY(add_scratch(running, gs_device_of(sort->input), bytes, &s->input.keys));
    const gs_buffer *copy = running->scratch[running->scratch_count - 1];
    return gs_stream_copy(running->stream, sort->input, copy, (VkBufferCopy){.size = bytes});
}

static gs_status record_step(gs_stream *stream, const gs_resident_sort *sort, const gs_plan *plan,
                             const gs_step *step, const storage *s) {
    planes source = step->stage == 0 ? s->input : *target_of(s, plan, step->stage - 1);
    planes target = *target_of(s, plan, step->stage);
    if (step->kernel.shader == GS_TRANSPOSE && step->kernel.indexed) {
        source.keys = source.indices;
        target.keys = target.indices;
    }
    gs_pass pass = step->pass;
    pass.source_keys = source.keys;
    pass.source_indices = source.indices;
    pass.target_keys = target.keys;
    pass.target_indices = target.indices;
    pass.splits = s->splits;
    pass.original = s->input.keys;

    const size_t items = step->kernel.shader == GS_PARTITION
                             ? step->groups * step->kernel.threads
                             : (size_t)pass.rows * pass.source_length;
    const gs_dispatch dispatch = {step->kernel, step->groups, items, &pass, sizeof pass};
    const bool overwrites_input =
        sort->values == sort->input && step->stage + 1 == plan->stage_count;
    return gs_stream_dispatch(stream, &dispatch, overwrites_input ? NULL : sort->cancel);
}

static void prepare_pipelines(gs_device *device, const gs_plan *plan) {
    gs_kernel kernels[GS_MAX_PROFILE_STEPS];
    for (size_t i = 0; i < plan->step_count; i++) {
        kernels[i] = plan->steps[i].kernel;
    }
    gs_pipelines_prepare(&device->pipelines, kernels, plan->step_count);
}

static gs_status submit_plan(gs_running_sort *running, const gs_resident_sort *sort,
                             const gs_plan *plan, VkQueryPool timestamps) {
    storage s = {0};
    GS_TRY(find_storage(running, sort, plan, &s));
    GS_TRY(protect_input(running, sort, &s));
    for (uint32_t i = 0; i <= plan->step_count; i++) {
        if (timestamps) {
            GS_TRY(gs_stream_timestamp(running->stream, timestamps, i));
        }
        if (i < plan->step_count) {
            GS_TRY(record_step(running->stream, sort, plan, &plan->steps[i], &s));
        }
    }
    return gs_stream_submit(running->stream);
}

gs_status gs_sort_start(gs_running_sort *running, const gs_resident_sort *sort,
                        const gs_tuning *tuning) {
    gs_device *device = gs_device_of(sort->input);
    gs_plan plan;
    gs_plan_sort(&plan, sort, device->adapter, tuning);
    if (sort->profile) {
        gs_describe_plan(sort->profile, &plan, sort->input->size);
        if (sort->profile->is_dry_run) {
            return GS_OK;
        }
    }
    prepare_pipelines(device, &plan);
    GS_TRY(gs_stream_open(&device->compute, tuning, &running->stream));
    if (!sort->profile) {
        return submit_plan(running, sort, &plan, NULL);
    }

    VkQueryPool timestamps = NULL;
    GS_TRY(gs_timestamps_create(device, &plan, &timestamps));
    gs_status status = submit_plan(running, sort, &plan, timestamps);
    const gs_status waited = gs_stream_wait(running->stream);
    status = status ? status : waited;
    status = status ? status : gs_confirm_work(device, tuning);
    status = status ? status : gs_timestamps_read(device, timestamps, sort->profile);
    gs_vk.vkDestroyQueryPool(device->handle, timestamps, NULL);
    return status;
}

gs_status gs_sort_finish(gs_running_sort *running) {
    const gs_status status = running->stream ? gs_stream_wait(running->stream) : GS_OK;
    gs_stream_close(running->stream);
    for (size_t i = 0; i < running->scratch_count; i++) {
        gs_buffer_release(running->scratch[i]);
    }
    *running = (gs_running_sort){0};
    return status;
}

gs_status gs_buffer_sort(const gs_resident_sort *sort) {
    gs_device *device = gs_device_of(sort->input);
    GS_TRY(gs_check_device(device));
    if (sort->profile) {
        sort->profile->count = 0;
    }
    if (sort->block.outer * sort->keep * sort->block.inner == 0) {
        return GS_OK;
    }
    const gs_tuning tuning = gs_current_tuning(device);
    gs_running_sort running = {0};
    const gs_status started = gs_sort_start(&running, sort, &tuning);
    const gs_status finished = gs_sort_finish(&running);
    return started ? started : finished;
}
