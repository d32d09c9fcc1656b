// Sliding windows on the CPU: plans the blocks, and deals them out to the threads.
#include "cpu/windows/block.h"
#include "cpu/windows/thresholds.h"
#include "system/pool.h"

#include <stdlib.h>

// Hands out the pieces of a thread's scratch. Without `memory`, it only adds up their sizes.
typedef struct arena {
    char *memory;
    size_t used;
} arena;

static void *take(arena *a, bool is_needed, size_t count, size_t size) {
    char *piece = is_needed && a->memory ? a->memory + a->used : NULL;
    a->used += is_needed ? gs_round_up((count * size) + GS_SLACK, GS_CACHE_LINE) : 0;
    return piece;
}

static size_t method_scratch_size(const gs_window_plan *plan, size_t selections) {
    switch (plan->method) {
    case GS_ROUTE_WINDOW_SORTED_LANES:
        return gs_sorted_lanes_scratch_size(plan, selections);
    case GS_ROUTE_WINDOW_BITSETS:
        return gs_band_scratch_size(plan);
    case GS_ROUTE_WINDOW_CURSOR:
    case GS_ROUTE_WINDOW_COUNTING_TREE:
        return gs_cursor_scratch_size(plan);
    default:
        return 0;
    }
}

// Gives the block its buffers, and returns their size.
static size_t lay_out_scratch(gs_window_block *block, char *memory) {
    const gs_window_job *job = block->job;
    const gs_window_plan *plan = &job->plan;
    const size_t cells = plan->block_cells;
    const size_t outputs = plan->block_outputs;
    const size_t key = job->key_size;
    const size_t word = sizeof(int32_t);
    const bool has_quantiles = job->windows->statistic == GS_WINDOW_QUANTILES;
    const bool is_filter = !has_quantiles && job->windows->statistic != GS_RANK_OF_ELEMENT;
    arena a = {memory, 0};

    block->keys = take(&a, true, cells, key);
    // A piece that is being read may pass through the spare buffer twice. Results pass once.
    block->spare = take(&a, true, (cells * key) + GS_SLACK + GS_CACHE_LINE, 2);
    block->states = take(&a, true, cells, 1);
    block->sums = take(&a, true, cells + plan->run_pitch, word);
    block->counts = take(&a, true, outputs, word);
    block->results = take(&a, !is_filter, outputs, sizeof(double));
    const size_t selections = gs_min(job->result_count, GS_MAX_SELECTIONS);
    for (gs_selection_buffers *s = block->selections; s < block->selections + selections; s++) {
        s->ranks = take(&a, true, outputs, word);
        s->step_by_count = take(&a, has_quantiles, plan->window_cells + 1, sizeof(double));
        s->keys = take(&a, true, outputs, key);
        s->next_keys = take(&a, !is_filter, outputs, key);
    }
    block->rank_by_count = take(&a, true, plan->window_cells + 1, word);

    const bool sorts = gs_method_sorts(plan->method);
    const bool uses_bitsets = plan->method == GS_ROUTE_WINDOW_BITSETS;
    const size_t plane = plan->plane_cells;
    block->prefixes = take(&a, sorts, gs_min(plane, 1 << GS_MAX_TILE_INDEX_BITS), word);
    block->tile_indices = take(&a, sorts, plane, word);
    block->tile_keys = take(&a, sorts, plane, key);
    block->tile_positions = take(&a, sorts && !uses_bitsets, plane, word);
    block->positions = take(&a, uses_bitsets, outputs, word);
    block->band_ranks = take(&a, plan->bitsets.has_bands, outputs, word);
    block->method_scratch = take(&a, true, method_scratch_size(plan, selections), 1);
    return a.used;
}

static void compute_blocks(void *context, size_t begin, size_t end, const gs_team *self) {
    gs_window_job *job = context;
    const gs_window_plan *plan = &job->plan;
    gs_window_block block = {.job = job, .self = self};
    lay_out_scratch(&block, self->workspace);
    for (size_t number = begin; number < end && atomic_load(&job->failure) == GS_OK; number++) {
        size_t rest = number;
        for (int axis = plan->ndim - 1; axis >= 0; axis--) {
            const size_t blocks = gs_ceil_div(plan->axes[axis].length, plan->axes[axis].outputs);
            block.origin[axis] = rest % blocks * plan->axes[axis].outputs;
            rest /= blocks;
        }
        const gs_status status =
            gs_team_should_stop(self) ? GS_CANCELLED : gs_compute_block(&block);
        if (status != GS_OK) {
            atomic_store(&job->failure, status);
        }
    }
}

static gs_status run_blocks(gs_window_job *job, gs_cancel *cancel) {
    const gs_window_plan *plan = &job->plan;
    const size_t scratch_size = lay_out_scratch(&(gs_window_block){.job = job}, NULL);
    const size_t input_size = gs_size_of(job->input) * job->input->dtype.size;
    const size_t allowed = gs_max(GS_WINDOW_SCRATCH_PER_INPUT * input_size, GS_FREE_WINDOW_SCRATCH);
    size_t threads = gs_workers_for(plan->block_count * plan->block_cells, GS_MIN_SHARE);
    threads = gs_max(gs_min(gs_min(threads, plan->block_count), allowed / scratch_size), 1);

    gs_team team;
    GS_TRY(gs_team_open(&team, (unsigned)threads,
                        (gs_scratch_sizes){.workspace_size = scratch_size}, GS_SHARE_NOTHING,
                        cancel));
    gs_team_run(&team, plan->block_count,
                gs_team_share(&team, plan->block_count, plan->block_cells), compute_blocks, job);
    GS_TRY(gs_team_close(&team));
    // Only a tile's sort can fail, and its message has stayed with the thread that ran it.
    return atomic_load(&job->failure) == GS_OK
               ? GS_OK
               : gs_fail(GS_OUT_OF_MEMORY, "unable to allocate scratch memory to sort a tile");
}

// A field of a key map, as the signed key that it stands for.
static int64_t signed_key(uint64_t bits, size_t key_size) {
    return key_size == 4 ? (int32_t)bits : (int64_t)bits;
}

static void prepare_keys(gs_window_job *job) {
    const gs_windows *windows = job->windows;
    gs_dtype dtype = job->input->dtype;
    const bool ranks = windows->statistic == GS_RANK_OF_ELEMENT;
    job->input_codec = gs_codec_for_keys(dtype, ranks && windows->descending);
    job->input_codec.folds = ranks && gs_is_float(dtype);
    job->mask_codec = gs_codec_for_keys((gs_dtype){GS_SIGNED, 1, false}, false);
    job->result_codec =
        gs_codec_for_keys((gs_dtype){GS_SIGNED, job->result->dtype.size, false}, false);

    const size_t size = job->input_codec.encoder->key_size;
    const gs_key_map *map = &job->input_codec.map;
    const int64_t unit = INT64_C(1) << (8 * (size - dtype.size));
    const int64_t filler = gs_full_range(size).high - (unit - 1);
    const bool has_nan = gs_is_float(dtype) || dtype.kind == GS_TIME;
    job->key_size = size;
    job->kernels = gs_window_kernels_for(size);
    job->special = (gs_special_keys){
        .filler = filler,
        .last_number = has_nan ? signed_key(map->first_nan, size) - 1 : filler,
        .low_zero = gs_is_float(dtype) ? signed_key(map->low_zero, size) : 0,
        .high_zero = gs_is_float(dtype) ? signed_key(map->high_zero, size) : 0,
    };

    char constant[sizeof windows->constant];
    dtype.swapped = false;
    gs_store_bits(constant, dtype.size, windows->constant);
    job->constant_key =
        gs_read_key(&job->input_codec, &(gs_matrix){.data = constant, .dtype = dtype}, 0);
}

gs_status gs_cpu_windows(const gs_job *job) {
    const gs_call *call = job->call;
    gs_windows windows;
    gs_read_windows(&windows, call);
    gs_window_job own = {&windows, &call->inputs[0], &call->outputs[0], .result_count = 1};
    const ptrdiff_t *result_strides = own.result->strides;
    prepare_keys(&own);

    gs_probability *probabilities = NULL;
    if (windows.statistic == GS_WINDOW_QUANTILES) {
        own.result_count = gs_quantile_count(&windows.quantiles);
        own.formula = gs_formula_for(&windows.quantiles, own.input->dtype, own.result->dtype);
        GS_TRY(gs_list_probabilities(&windows.quantiles, &probabilities));
        own.probabilities = probabilities;
        result_strides++;
    }
    gs_status status = gs_plan_windows(&own.plan, &windows, own.input, result_strides);
    if (status == GS_OK) {
        status = run_blocks(&own, job->cancel);
    }
    gs_free_window_plan(&own.plan);
    free(probabilities);
    return status;
}
