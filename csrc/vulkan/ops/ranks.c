// Ranks of resident rows: a sort with indices, and then a kernel that finds each element's ties.
#include "ops/ranks.h"
#include "vulkan/ops/ranks_constants.h"
#include "vulkan/ops/resident.h"

extern const gs_shader gs_tie_tree_shader, gs_ranks_shader;

enum {
    TREE_WAYS = 32
};

static gs_status dispatch_threads(gs_runner *runner, const gs_shader *shader, size_t threads,
                                  size_t element_size, const void *constants, size_t size) {
    gs_dispatch dispatch = gs_elementwise(runner->gpu, shader, (gs_shape){128, 1}, threads,
                                          element_size, constants, size);
    dispatch.kernel.indexed = true; // So that elements that compare equal have one key.
    return gs_runner_dispatch(runner, &dispatch);
}

// Dense ranks count the distinct values before an element, in the tree of shaders/ops/ties.glsl.
static gs_status record_tree(gs_runner *runner, gs_ranks_constants *ranks) {
    const size_t words = gs_ceil_div(ranks->count, TREE_WAYS);
    gs_buffer *tree = NULL;
    GS_TRY(gs_runner_scratch(runner, ((3 * words) + TREE_WAYS) * sizeof(uint32_t), &tree));
    ranks->tree = tree->address;
    gs_tie_tree_constants level = {ranks->sorted, ranks->tree, ranks->target, ranks->count,
                                   .level_size = ranks->count};
    do {
        const size_t parents = gs_ceil_div(level.level_size, TREE_WAYS);
        GS_TRY(dispatch_threads(runner, &gs_tie_tree_shader, parents, ranks->sorted.element_size,
                                &level, sizeof level));
        level.level += level.level == 0 ? words : level.level_size;
        level.level_size = parents;
    } while (level.level_size > 1);
    return GS_OK;
}

static gs_status record_ranks(const gs_job *job, gs_runner *runner) {
    const gs_call *call = job->call;
    const gs_ranks wanted = gs_ranks_of(call);
    const gs_tie_weights weights = gs_tie_weights_of(wanted.method);
    gs_ranks_constants constants = {
        .result = call->outputs->buffer->address,
        .count = gs_size_of(call->outputs),
        .low_weight = weights.low,
        .high_weight = weights.high,
        .skips_nan = wanted.skips_nan,
    };
    constants.target = gs_ascending_keys(call->inputs->dtype, &constants.last_present);

    gs_buffer *indices = NULL;
    GS_TRY(gs_runner_scratch(runner, constants.count * sizeof(uint32_t), &indices));
    constants.indices = indices->address;
    GS_TRY(gs_record_sorted_rows(job, runner, wanted.descending, indices, &constants.sorted));
    gs_buffer *report = NULL;
    if (call->report) {
        GS_TRY(gs_runner_zeros(runner, sizeof(uint32_t), &report));
        constants.report = report->address;
    }
    GS_TRY(wanted.method == GS_DENSE_RANK ? record_tree(runner, &constants) : GS_OK);
    GS_TRY(dispatch_threads(runner, &gs_ranks_shader, constants.count, call->inputs->dtype.size,
                            &constants, sizeof constants));
    return gs_read_report(job, runner, report);
}

gs_status gs_resident_ranks(const gs_job *job) {
    return gs_run_resident(job, record_ranks);
}
