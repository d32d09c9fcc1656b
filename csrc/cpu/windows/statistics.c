// What each statistic asks of a block's windows, and what it makes of the answers.
#include "cpu/windows/block.h"

// How many cells count in each window. A window that has no result has a count of 0.
typedef struct window_counts {
    const int32_t *each; // Null if all are the same.
    gs_count_range range;
} window_counts;

// `states` is the union of the cells' states.
static window_counts count_windows(const gs_window_block *block, unsigned states) {
    const gs_windows *windows = block->job->windows;
    const gs_window_plan *plan = &block->job->plan;
    const gs_window_kernels *kernels = gs_window_kernels_for(sizeof(int32_t));
    size_t least = gs_min(windows->min_count, plan->window_cells + 1);
    if (states == 0) {
        const size_t count = plan->window_cells >= least ? plan->window_cells : 0;
        return (window_counts){NULL, {count, count, count == 0}};
    }
    kernels->count_cells(plan, block->counts, block->states, GS_CELL_COUNTS, block->sums);
    if (!windows->skips_nan && states == GS_CELL_IS_NAN) {
        least = gs_max(least, plan->window_cells);
    } else if (!windows->skips_nan && (states & GS_CELL_IS_NAN)) {
        int32_t *nans = block->selections[0].ranks;
        kernels->count_cells(plan, nans, block->states, GS_CELL_IS_NAN, block->sums);
        for (size_t i = 0; i < plan->block_outputs; i++) {
            block->counts[i] = nans[i] == 0 ? block->counts[i] : 0;
        }
    }
    return (window_counts){block->counts,
                           kernels->drop_low_counts(block->counts, plan->block_outputs, least)};
}

// Fills in the rank and the step for each count in the range. Returns whether any step is not 0.
static bool tabulate(const gs_window_block *block, size_t number, gs_count_range range,
                     double *step_by_count) {
    const gs_window_job *job = block->job;
    bool interpolates = false;
    for (size_t count = range.least; count <= range.most; count++) {
        if (!job->probabilities) {
            block->rank_by_count[count] = (int32_t)gs_filter_rank(job->windows, count);
            continue;
        }
        const gs_position at = gs_position_of(job->formula, job->probabilities[number], count);
        block->rank_by_count[count] = (int32_t)at.low;
        step_by_count[count] = at.high != at.low ? gs_step_for(at.weight) : 0;
        interpolates |= at.high != at.low;
    }
    // A window with no result is searched too, so it borrows a rank from those that have one.
    block->rank_by_count[0] = block->rank_by_count[range.most];
    if (job->probabilities) {
        step_by_count[0] = 0;
    }
    return interpolates;
}

// Whether the result is just the selected key, decoded.
static bool is_an_element(const gs_window_job *job, const gs_selection *selection) {
    return !selection->next_keys && job->result->dtype.kind == job->input->dtype.kind;
}

static gs_selection ask_for(const gs_window_block *block, size_t number, window_counts counts,
                            const gs_selection_buffers *buffers) {
    const size_t outputs = block->job->plan.block_outputs;
    const bool interpolates = tabulate(block, number, counts.range, buffers->step_by_count);
    const bool varies = counts.range.least != counts.range.most;
    const gs_selection selection = {
        .ranks = varies ? buffers->ranks : NULL,
        .rank = (size_t)block->rank_by_count[counts.range.most],
        .keys = buffers->keys,
        .next_keys = interpolates ? buffers->next_keys : NULL,
    };
    if (varies) {
        gs_window_kernels_for(sizeof(int32_t))
            ->look_up_ranks(buffers->ranks, block->rank_by_count, counts.each, outputs);
        for (size_t i = outputs; i < outputs + (GS_SLACK / sizeof(int32_t)); i++) {
            buffers->ranks[i] = (int32_t)selection.rank;
        }
    }
    return selection;
}

// The key that a codec turns into NaN, NaT or 0.
static int64_t missing_key(const gs_codec *codec, gs_dtype dtype) {
    char element[sizeof(uint64_t)];
    gs_store_bits(element, dtype.size, gs_missing(gs_format_of(dtype)) >> (64 - (8 * dtype.size)));
    return gs_read_key(codec, &(gs_matrix){.data = element, .dtype = dtype}, 0);
}

static void write_selected(const gs_window_block *block, size_t number, window_counts counts,
                           const gs_selection *selection, const double *step_by_count) {
    const gs_window_job *job = block->job;
    const size_t outputs = job->plan.block_outputs;
    const gs_codec *codec = &job->input_codec;
    char *results = selection->keys;
    if (!is_an_element(job, selection)) {
        codec = &job->result_codec;
        results = block->results;
        const gs_quantile_steps steps =
            selection->ranks ? (gs_quantile_steps){step_by_count, counts.each}
                             : (gs_quantile_steps){step_by_count + counts.range.most, NULL};
        job->kernels->interpolate(results, selection, steps, outputs, &job->formula,
                                  &job->input_codec.map);
    }
    if (counts.range.has_zeros) {
        gs_window_kernels_for(codec->encoder->key_size)
            ->blank(results, counts.each, outputs, missing_key(codec, job->result->dtype));
    }
    gs_write_results(block, number, codec, results);
}

static gs_status compute_order_statistics(const gs_window_block *block, window_counts counts) {
    const size_t total = block->job->result_count;
    for (size_t first = 0; first < total; first += GS_MAX_SELECTIONS) {
        const size_t count = gs_min(total - first, GS_MAX_SELECTIONS);
        gs_selection selections[GS_MAX_SELECTIONS];
        for (size_t i = 0; i < count; i++) {
            selections[i] = ask_for(block, first + i, counts, &block->selections[i]);
        }
        GS_TRY(gs_select_in_windows(block, selections, count));
        for (size_t i = 0; i < count; i++) {
            write_selected(block, first + i, counts, &selections[i],
                           block->selections[i].step_by_count);
        }
        if (total > GS_MAX_SELECTIONS && gs_team_should_stop(block->self)) {
            return GS_CANCELLED;
        }
    }
    return GS_OK;
}

static gs_status compute_ranks(const gs_window_block *block, window_counts counts) {
    const gs_window_job *job = block->job;
    const gs_window_plan *plan = &job->plan;
    const gs_standings found = {block->selections[0].keys, block->selections[0].next_keys};
    GS_TRY(gs_rank_in_windows(block, found));
    const size_t own_cell = (plan->window_cells - 1) * plan->run_pitch;
    for (size_t line = 0; line < plan->line_count; line++) {
        const size_t first = line * plan->line_length;
        const size_t skipped = first * job->key_size;
        job->kernels->average_ranks(
            (double *)block->results + first,
            (gs_standings){found.less + skipped, found.not_greater + skipped},
            counts.each ? counts.each + first : NULL,
            block->states + plan->line_starts[line] + own_cell, plan->line_length,
            gs_tie_weights_of(job->windows->rank_method));
    }
    gs_write_results(block, 0, &job->result_codec, block->results);
    return GS_OK;
}

static void write_nothing_but_missing(const gs_window_block *block) {
    const gs_window_job *job = block->job;
    const size_t size = job->result_codec.encoder->key_size;
    char *results = block->results ? block->results : block->selections[0].keys;
    gs_fill_span((gs_span){results, (ptrdiff_t)size, job->plan.block_outputs}, size,
                 (uint64_t)missing_key(&job->result_codec, job->result->dtype));
    for (size_t number = 0; number < job->result_count; number++) {
        gs_write_results(block, number, &job->result_codec, results);
    }
}

gs_status gs_compute_block(const gs_window_block *block) {
    const window_counts counts = count_windows(block, gs_read_cells(block));
    if (counts.range.most == 0) {
        write_nothing_but_missing(block);
        return GS_OK;
    }
    return block->job->windows->statistic == GS_RANK_OF_ELEMENT
               ? compute_ranks(block, counts)
               : compute_order_statistics(block, counts);
}
