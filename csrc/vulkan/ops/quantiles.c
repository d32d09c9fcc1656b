// Quantiles of resident rows. A few quantiles of long, contiguous rows are found by radix
// selection. Otherwise the rows are sorted, and the quantiles read off them.
#include "ops/quantiles.h"
#include "vulkan/ops/host_finish.h"
#include "vulkan/ops/quantiles_constants.h"
#include "vulkan/select/search.h"

#include <stdlib.h>

extern const gs_shader gs_quantiles_shader, gs_quantile_of_row_shader, gs_quantile_of_search_shader;

static const gs_shape one_each = {128, 1};

// As shaders/ops/quantile_table.glsl reads it.
typedef struct quantile_table {
    uint32_t report;
    gs_quantile_formula formula;
    gs_probability probabilities[];
} quantile_table;

static gs_status upload_table(const gs_call *call, gs_runner *runner, gs_buffer **buffer) {
    const gs_quantiles quantiles = gs_quantiles_of(call);
    const size_t size =
        sizeof(quantile_table) + (gs_quantile_count(&quantiles) * sizeof(gs_probability));
    quantile_table *table = calloc(size, 1);
    if (!table) {
        return gs_out_of_host_memory("list the quantiles");
    }
    table->formula = gs_formula_for(&quantiles, call->inputs->dtype, call->outputs->dtype);
    for (size_t i = 0; i < gs_quantile_count(&quantiles); i++) {
        table->probabilities[i] = gs_probability_at(&quantiles, i);
    }
    const gs_status status = gs_runner_upload(runner, table, size, buffer);
    free(table);
    return status;
}

static gs_status record_sorting(const gs_job *job, gs_runner *runner, const gs_buffer *table) {
    const gs_array *result = job->call->outputs;
    gs_quantiles_constants constants = {
        .table = table->address, .result = result->buffer->address, .count = gs_size_of(result)};
    GS_TRY(gs_record_sorted_rows(job, runner, false, NULL, &constants.sorted));
    const gs_dispatch dispatch = gs_elementwise(job->gpu, &gs_quantiles_shader, one_each,
                                                constants.count, 0, &constants, sizeof constants);
    return gs_runner_dispatch(runner, &dispatch);
}

// Selection

// One thread does a quantile's arithmetic while the rest of its workgroup waits. Small workgroups
// let a core fill that time with others, so a row is read again rather than held in a large one.
static gs_shape largest_shape(const gs_planner *p) {
    return p->gpu->tuning.select.stream;
}

static void add_per_search(const gs_planner *p, const gs_shared_searches *searches,
                           gs_quantile_search_constants common) {
    const size_t count = p->rows * searches->per_row;
    gs_quantile_search_constants *constants = gs_constants_of(gs_add_dispatch(
        p, &gs_quantile_of_search_shader, one_each, gs_ceil_div(count, one_each.threads), count));
    *constants = common;
    gs_attach_candidates(p, &constants->source, searches->candidates);
    gs_attach(p, &constants->searches, searches->states, 0);
}

static void add_selection(const gs_planner *p, gs_quantile_search_constants common) {
    const gs_candidates rows = gs_whole_rows(p);
    if (!gs_shares_rows(p, rows, common.quantiles)) {
        gs_quantile_search_constants *constants = gs_add_row_searches(
            p, &gs_quantile_of_row_shader, largest_shape(p), rows, common.quantiles);
        *constants = common;
        gs_attach_candidates(p, &constants->source, rows);
        return;
    }
    gs_shared_searches searches = {rows, common.quantiles, common.last_present,
                                   .cut_rank = GS_RANKS_IN_SEARCH};
    gs_quantile_search_constants setting_ranks = common;
    setting_ranks.result = 0;
    gs_start_searches(p, &searches);
    add_per_search(p, &searches, setting_ranks);
    gs_finish_searches(p, &searches);
    add_per_search(p, &searches, common);
}

static bool selection_pays(const gs_planner *p, size_t quantiles) {
    const gs_select_tuning *tuning = &p->gpu->tuning.select;
    const gs_shape shape = gs_row_search_shape(p, largest_shape(p), gs_whole_rows(p));
    return p->block.inner == 1 && quantiles <= tuning->quantiles &&
           p->block.length >= quantiles * tuning->quantile_row &&
           gs_shuffle_lanes(p->gpu, shape.threads) != 0;
}

static gs_status record_quantiles(const gs_job *job, gs_runner *runner) {
    if (!gs_uses_fast_kernels(job->gpu)) {
        return gs_finish_on_host(job, runner);
    }
    const gs_call *call = job->call;
    gs_buffer *table = NULL;
    GS_TRY(upload_table(call, runner, &table));

    const gs_request rows = {.input = call->inputs[0], .axis = call->axis};
    gs_planned_dispatch dispatches[GS_MAX_DISPATCHES];
    gs_plan plan = {.dispatches = dispatches};
    const gs_planner p = gs_planner_for(&plan, job->gpu, &rows);
    const size_t quantiles = (size_t)call->outputs->shape[0];
    if (call->offsets.buffer || !selection_pays(&p, quantiles)) {
        GS_TRY(record_sorting(job, runner, table));
    } else {
        gs_quantile_search_constants common = {.table = table->address,
                                               .result = call->outputs->buffer->address,
                                               .rows = p.rows,
                                               .quantiles = quantiles};
        common.target = gs_ascending_keys(p.dtype, &common.last_present);
        add_selection(&p, common);
        GS_TRY(gs_record_plan(runner, &rows, &plan));
    }
    return gs_read_report(job, runner, table);
}

gs_status gs_resident_quantiles(const gs_job *job) {
    return gs_run_resident(job, record_quantiles);
}
