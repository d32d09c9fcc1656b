#include "vulkan/ops/host_finish.h"

#include "common/elements.h"
#include "vulkan/backend.h"

enum {
    OUTPUTS = sizeof((gs_call){0}.outputs) / sizeof(gs_array)
};

// A resident array's counterpart on the host, in C order.
typedef struct host_copy {
    gs_array array;
    ptrdiff_t strides[GS_MAX_DIMS];
} host_copy;

typedef struct host_copies {
    host_copy values;
    host_copy offsets;
    host_copy outputs[OUTPUTS];
} host_copies;

// Leaves room for elements of `size` bytes. An absent array stays absent.
static gs_status allocate(host_copy *copy, const gs_array *resident, size_t size) {
    if (!resident->buffer) {
        return GS_OK;
    }
    copy->array = *resident;
    copy->array.buffer = NULL;
    copy->array.strides = copy->strides;
    copy->array.data = malloc(gs_size_of(resident) * size);
    gs_dense_strides(resident, copy->strides);
    return copy->array.data ? GS_OK : gs_out_of_host_memory("finish a sort");
}

// The CPU wants offsets as wide as a pointer, and trusts them. The sort has checked them, but
// another thread may have changed them since, so they are clamped into order.
static void widen_offsets(gs_array *offsets, size_t total) {
    const size_t size = offsets->dtype.size;
    const size_t count = gs_size_of(offsets);
    size_t next = total;
    for (size_t i = count; i-- > 0;) {
        const size_t own = i == 0 ? 0 : gs_load_bits(offsets->data + (i * size), size);
        next = i + 1 == count ? total : gs_min(own, next);
        gs_store_bits(offsets->data + (i * sizeof next), sizeof next, next);
    }
}

static gs_status download_sorted_rows(const gs_job *job, gs_runner *runner, host_copies *copies) {
    const gs_array *offsets = &job->call->offsets;
    gs_array sorted = job->call->inputs[0];
    GS_TRY(gs_runner_scratch(runner, gs_size_of(&sorted) * sorted.dtype.size, &sorted.buffer));
    GS_TRY(gs_record_row_sort(job, runner, false, sorted.buffer, NULL));
    GS_TRY(gs_runner_wait(runner));
    GS_TRY(allocate(&copies->values, &sorted, sorted.dtype.size));
    GS_TRY(gs_vulkan_copy(job->gpu, &sorted, &copies->values.array, job->cancel));
    if (offsets->buffer) {
        GS_TRY(allocate(&copies->offsets, offsets, sizeof(ptrdiff_t)));
        GS_TRY(gs_vulkan_copy(job->gpu, offsets, &copies->offsets.array, job->cancel));
        widen_offsets(&copies->offsets.array, gs_size_of(&sorted));
    }
    return GS_OK;
}

static gs_status finish(const gs_job *job, gs_runner *runner, host_copies *copies) {
    const gs_array *outputs = job->call->outputs;
    GS_TRY(download_sorted_rows(job, runner, copies));
    gs_call host = *job->call;
    host.inputs[0] = copies->values.array;
    host.offsets = copies->offsets.array;
    for (size_t i = 0; i < OUTPUTS; i++) {
        GS_TRY(allocate(&copies->outputs[i], &outputs[i], outputs[i].dtype.size));
        host.outputs[i] = copies->outputs[i].array;
    }
    GS_TRY(job->operation->host(&(gs_job){&host, job->operation, .cancel = job->cancel}));
    for (size_t i = 0; i < OUTPUTS; i++) {
        if (outputs[i].buffer) {
            GS_TRY(gs_vulkan_copy(job->gpu, &host.outputs[i], &outputs[i], job->cancel));
        }
    }
    return GS_OK;
}

gs_status gs_finish_on_host(const gs_job *job, gs_runner *runner) {
    if (gs_is_dry_run(runner)) {
        return GS_OK;
    }
    host_copies copies = {0};
    const gs_status status = finish(job, runner, &copies);
    free(copies.values.array.data);
    free(copies.offsets.array.data);
    for (size_t i = 0; i < OUTPUTS; i++) {
        free(copies.outputs[i].array.data);
    }
    return status;
}
