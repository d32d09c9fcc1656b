// Ranks of resident rows.
#include "ops/ranks.h"
#include "vulkan/ops/resident.h"
#include "vulkan/ops/ranks_constants.h"

extern const gs_shader gs_tie_tree_shader, gs_ranks_shader;

enum {
    TREE_WAYS = 32
};

static gs_status record(gs_running_step *step, const gs_shader *shader, size_t threads,
                        const void *constants, size_t size) {
    gs_dispatch dispatch = gs_elementwise(step->running.gpu, shader, (gs_shape){128, 1}, threads,
                                          step->job->call->inputs->dtype.size, constants, size);
    dispatch.kernel.indexed = true;
    return gs_stream_dispatch(step->running.stream, &dispatch, step->running.cancel);
}

// As shaders/ops/ties.glsl describes it.
static gs_status record_tree(gs_running_step *step, gs_ranks_constants *ranks) {
    const size_t words = gs_ceil_div(ranks->count, TREE_WAYS);
    const size_t size = ((3 * words) + TREE_WAYS) * sizeof(uint32_t);
    GS_TRY(gs_runner_scratch(&step->running, size, &step->scratch));
    ranks->tree = step->scratch->address;
    gs_tie_tree_constants runs = {ranks->sorted, ranks->tree, ranks->target, ranks->count,
                                  .level_size = ranks->count};
    do {
        const size_t groups = gs_ceil_div(runs.level_size, TREE_WAYS);
        GS_TRY(record(step, &gs_tie_tree_shader, groups, &runs, sizeof runs));
        runs.level += runs.level == 0 ? words : runs.level_size;
        runs.level_size = groups;
    } while (runs.level_size > 1);
    return GS_OK;
}

static gs_status record_ranks(gs_running_step *step) {
    const gs_gpu *gpu = step->running.gpu;
    const gs_call *call = step->job->call;
    const gs_ranks wanted = gs_ranks_of(call);
    step->descending = wanted.descending;
    const gs_tie_weights weights = gs_tie_weights_of(wanted.method);
    gs_ranks_constants constants = {
        .result = call->outputs->buffer->address,
        .count = gs_size_of(call->outputs),
        .low_weight = weights.low,
        .high_weight = weights.high,
        .skips_nan = wanted.skips_nan,
    };
    constants.target = gs_ascending_keys(step->job->call->inputs->dtype, &constants.last_present);
    GS_TRY(gs_buffer_acquire(gpu->device, constants.count * sizeof(uint32_t), &step->indices));
    constants.indices = step->indices->address;
    GS_TRY(gs_sort_for_step(step, &constants.sorted));
    if (call->report) {
        GS_TRY(gs_runner_zeros(&step->running, sizeof(uint32_t), &step->table));
        constants.tally = step->table->address;
    }
    GS_TRY(wanted.method == GS_DENSE_RANK ? record_tree(step, &constants) : GS_OK);
    return record(step, &gs_ranks_shader, constants.count, &constants, sizeof constants);
}

gs_status gs_resident_ranks(const gs_job *job) {
    return gs_run_step(job, record_ranks);
}
