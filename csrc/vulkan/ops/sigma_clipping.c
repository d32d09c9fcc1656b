// Sigma clipping of resident rows: a sort, a tree of moments if the rows are long, and then a
// kernel in which each thread takes one row through its rounds.
#include "ops/sigma_clipping.h"

#include "ops/moments.h"
#include "vulkan/ops/host_finish.h"
#include "vulkan/ops/sigma_clipping_constants.h"

extern const gs_shader gs_moment_tree_shader, gs_sigma_clipping_shader;

enum {
    THREADS = 64,
    MAX_ROW_WITHOUT_TREE = 64,
    // This bounds a dispatch's time, whatever the data. More rounds take further dispatches.
    ROUNDS_PER_DISPATCH = 8,
};

// As shaders/ops/moment_tree.glsl reads it.
typedef struct table {
    uint32_t unsettled_pass;
    gs_clipping_rule rule;
} table;

// A thread does far more than one element's work, so submissions are paced by `elements`.
static gs_status dispatch_threads(gs_runner *runner, const gs_shader *shader, size_t threads,
                                  size_t elements, const gs_clipping_constants *constants) {
    gs_dispatch dispatch = gs_elementwise(runner->gpu, shader, (gs_shape){THREADS, 1}, elements, 0,
                                          constants, sizeof *constants);
    dispatch.groups = gs_ceil_div(threads, THREADS);
    return gs_runner_dispatch(runner, &dispatch);
}

static gs_status record_tree(gs_runner *runner, size_t elements, gs_clipping_constants *constants) {
    const size_t ways = (size_t)1 << GS_MOMENT_TREE_BITS;
    gs_buffer *tree = NULL;
    GS_TRY(gs_runner_scratch(runner, elements / (ways - 1) * sizeof(gs_moments), &tree));
    constants->tree = tree->address;
    for (size_t length = ways; length <= constants->sorted.row_length; length *= ways) {
        const size_t nodes = elements / length;
        GS_TRY(dispatch_threads(runner, &gs_moment_tree_shader, nodes, nodes * ways, constants));
        constants->levels++;
    }
    return GS_OK;
}

static gs_status record_rounds(gs_runner *runner, size_t elements, uint64_t rounds_left,
                               const gs_buffer *uploaded, gs_clipping_constants *constants) {
    const size_t rows = constants->sorted.rows;
    if (rounds_left > ROUNDS_PER_DISPATCH) {
        gs_buffer *intervals = NULL;
        GS_TRY(gs_runner_scratch(runner, rows * GS_SPAN_SIZE, &intervals));
        constants->intervals = intervals->address;
    }
    uint32_t unsettled_pass = 0;
    while (rounds_left != 0 && unsettled_pass == constants->pass) {
        constants->pass++;
        constants->rounds = (uint32_t)gs_min(rounds_left, ROUNDS_PER_DISPATCH);
        rounds_left -= constants->rounds;
        GS_TRY(dispatch_threads(runner, &gs_sigma_clipping_shader, rows, gs_max(elements, rows),
                                constants));
        if (rounds_left != 0) {
            GS_TRY(gs_runner_read(runner, uploaded, &unsettled_pass, sizeof unsettled_pass));
        }
    }
    return GS_OK;
}

static gs_status record(const gs_job *job, gs_runner *runner) {
    if (!gs_uses_fast_kernels(job->gpu)) {
        return gs_finish_on_host(job, runner);
    }
    const gs_call *call = job->call;
    const table contents = {.rule = gs_clipping_rule_of(call)};
    gs_buffer *uploaded = NULL;
    GS_TRY(gs_runner_upload(runner, &contents, sizeof contents, &uploaded));
    gs_clipping_constants constants = {.table = uploaded->address};
    for (size_t i = 0; i < GS_CLIPPED_OUTPUTS; i++) {
        constants.outputs[i] = call->outputs[i].buffer ? call->outputs[i].buffer->address : 0;
    }
    GS_TRY(gs_record_sorted_rows(job, runner, false, NULL, &constants.sorted));
    const size_t elements = gs_size_of(call->inputs);
    if (constants.sorted.row_length > MAX_ROW_WITHOUT_TREE) {
        GS_TRY(record_tree(runner, elements, &constants));
    }
    return record_rounds(runner, elements, contents.rule.most_rounds, uploaded, &constants);
}

gs_status gs_resident_sigma_clipping(const gs_job *job) {
    return gs_run_resident(job, record);
}
