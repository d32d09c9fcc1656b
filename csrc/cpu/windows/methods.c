// Runs the plan's method on a block. For those that sort, this walks its planes and their tiles.
#include "cpu/windows/block.h"
#include "cpu/windows/thresholds.h"

// A border that cuts windows off leaves fillers at both ends of a plane. This is the part between.
static void trim_fillers(const gs_window_job *job, const char *keys, size_t *begin, size_t *end) {
    // An integer can equal the filler, and then ranks need it to keep its place among its ties.
    if (job->special.filler == job->special.last_number &&
        job->windows->statistic == GS_RANK_OF_ELEMENT) {
        return;
    }
    while (*begin + 1 < *end && gs_key_at(keys, job->key_size, *begin) == job->special.filler) {
        ++*begin;
    }
    while (*begin + 1 < *end && gs_key_at(keys, job->key_size, *end - 1) == job->special.filler) {
        --*end;
    }
}

// Sorts a plane as a tile of one row, and notes each cell's position. The fillers at its ends need
// no sorting, which halves the work where a window is as long as its series.
static gs_status sort_plane(const gs_window_block *block, size_t plane, gs_window_tile *tile) {
    const gs_window_job *job = block->job;
    const size_t cells = job->plan.plane_cells;
    const size_t size = job->key_size;
    size_t begin = 0;
    size_t end = cells;
    trim_fillers(job, block->keys + (plane * cells * size), &begin, &end);
    const size_t sorted = end - begin;
    *tile = gs_window_tile_at(block, (plane * cells) + begin, 1, sorted, sorted);
    gs_prepare_tiles(block, tile);
    GS_TRY(gs_sort_window_tile(block, tile, 0));

    uint32_t *positions = block->tile_positions;
    job->kernels->invert_order(positions + begin, tile->indices, sorted);
    for (size_t i = 0; i < begin; i++) {
        positions[i] = (uint32_t)(sorted + i);
    }
    for (size_t i = end; i < cells; i++) {
        positions[i] = (uint32_t)i;
    }
    gs_fill_span((gs_span){tile->sorted + (sorted * size), (ptrdiff_t)size, cells - sorted}, size,
                 (uint64_t)job->special.filler);
    tile->width = cells;
    return GS_OK;
}

// A line goes in pieces, between which the call can be cancelled. Each starts with an empty window,
// so it is long enough to repay filling that.
static gs_status follow_line(const gs_window_block *block, const gs_window_tile *tile, size_t line,
                             gs_selection selection) {
    const gs_window_job *job = block->job;
    const gs_window_plan *plan = &job->plan;
    const size_t most = gs_max(GS_CURSOR_STEPS_PER_POLL, 2 * plan->window_cells) / plan->run_count;
    for (size_t x = 0; x < plan->line_length; x += most) {
        const gs_selection piece = gs_selection_from(&selection, x, job->key_size);
        job->kernels->select_by_cursor(plan, tile,
                                       block->tile_positions + plan->line_starts[line] + x, &piece,
                                       gs_min(most, plan->line_length - x), block->method_scratch);
        if (gs_team_should_stop(block->self)) {
            return GS_CANCELLED;
        }
    }
    return GS_OK;
}

static gs_status select_by_cursor(const gs_window_block *block, const gs_selection *selections,
                                  size_t count) {
    const gs_window_job *job = block->job;
    const gs_window_plan *plan = &job->plan;
    for (size_t plane = 0; plane < plan->plane_count; plane++) {
        gs_window_tile tile;
        GS_TRY(sort_plane(block, plane, &tile));
        for (size_t line = 0; line < plan->plane_lines; line++) {
            const size_t skipped = ((plane * plan->plane_lines) + line) * plan->line_length;
            for (const gs_selection *s = selections; s < selections + count; s++) {
                GS_TRY(
                    follow_line(block, &tile, line, gs_selection_from(s, skipped, job->key_size)));
            }
        }
    }
    return GS_OK;
}

// Marks the cells of a band in a tile that is the whole block.
static void mark_band(uint8_t *states, const gs_window_tile *tile, size_t begin, size_t end) {
    const uint32_t column_mask = (uint32_t)gs_index_mask(tile->column_bits);
    memset(states, 0, tile->rows * tile->width);
    for (size_t i = begin; i < end; i++) {
        const uint32_t index = tile->indices[i];
        states[((index >> tile->column_bits) * tile->width) + (index & column_mask)] = 1;
    }
}

// Takes the cells of a band off the `ranks` that are still sought, and replaces their `counts` by
// the ranks within the band. Returns how many outputs have their element there.
static size_t enter_band(int32_t *restrict ranks, int32_t *restrict counts, size_t outputs) {
    uint32_t found = 0;
    for (size_t i = 0; i < outputs; i++) {
        const int32_t rank = ranks[i];
        const bool is_here = (uint32_t)rank < (uint32_t)counts[i];
        ranks[i] = rank - counts[i];
        counts[i] = is_here ? rank : -1;
        found += is_here;
    }
    return found;
}

// Searching all of a large tile for each output would cost as much as a window's area. Running sums
// tell instead how many cells each window has in a band, and so which one band it must search.
static gs_status search_in_bands(const gs_window_block *block, const gs_window_tile *tile,
                                 int32_t *ranks) {
    const gs_window_plan *plan = &block->job->plan;
    const gs_window_kernels *kernels = gs_window_kernels_for(sizeof(int32_t));
    gs_band_search search = {0, 0, block->band_ranks, block->positions, block->method_scratch};
    gs_note_route(GS_ROUTE_WINDOW_BANDS);
    for (size_t sought = plan->block_outputs; sought > 0; search.begin = search.end) {
        search.end = gs_min(search.begin + plan->bitsets.band_size, plan->block_cells);
        mark_band(block->states, tile, search.begin, search.end);
        kernels->count_cells(plan, block->band_ranks, block->states, 1, block->sums);
        const size_t found = enter_band(ranks, block->band_ranks, plan->block_outputs);
        if (found > 0) {
            kernels->search_band(plan, tile, &search);
        }
        sought -= found;
        if (gs_team_should_stop(block->self)) {
            return GS_CANCELLED;
        }
    }
    return GS_OK;
}

static gs_status select_by_bitsets(const gs_window_block *block, const gs_selection *selection) {
    const gs_window_job *job = block->job;
    const gs_window_plan *plan = &job->plan;
    const size_t rows = plan->plane_cells / gs_last_axis(plan)->cells;
    const size_t halo = gs_last_axis(plan)->window.size - 1;
    int32_t *ranks = block->selections[0].ranks;
    if (!selection->ranks) {
        gs_fill_span((gs_span){(char *)ranks, sizeof *ranks, plan->block_outputs}, sizeof *ranks,
                     selection->rank);
    }
    for (size_t plane = 0; plane < plan->plane_count; plane++) {
        for (size_t x = 0; x < plan->line_length; x += plan->bitsets.tile_outputs) {
            const size_t width = gs_min(plan->bitsets.tile_outputs, plan->line_length - x) + halo;
            const gs_window_tile tile = gs_window_tile_at(block, (plane * plan->plane_cells) + x,
                                                          rows, width, gs_last_axis(plan)->cells);
            if (x == 0) {
                gs_prepare_tiles(block, &tile);
            }
            GS_TRY(gs_sort_window_tile(block, &tile, x));
            const size_t first = (plane * plan->plane_lines * plan->line_length) + x;
            if (plan->bitsets.has_bands) {
                GS_TRY(search_in_bands(block, &tile, ranks));
            } else {
                const gs_band_search whole = {0, rows * width, ranks + first, block->positions,
                                              block->method_scratch};
                gs_window_kernels_for(sizeof(int32_t))->search_band(plan, &tile, &whole);
            }
            job->kernels->look_up(plan, &tile, block->positions,
                                  selection->keys + (first * job->key_size));
        }
    }
    return GS_OK;
}

gs_status gs_select_in_windows(const gs_window_block *block, const gs_selection *selections,
                               size_t count) {
    const gs_window_job *job = block->job;
    switch (job->plan.method) {
    case GS_ROUTE_WINDOW_NETWORK:
    case GS_ROUTE_WINDOW_SORTED_LANES:
        job->kernels->select_in_lanes(&job->plan, block->keys, selections, count, block->spare,
                                      block->method_scratch);
        return GS_OK;
    case GS_ROUTE_WINDOW_BITSETS:
        return select_by_bitsets(block, selections);
    default:
        return select_by_cursor(block, selections, count);
    }
}

gs_status gs_rank_in_windows(const gs_window_block *block, gs_standings found) {
    const gs_window_job *job = block->job;
    const gs_window_plan *plan = &job->plan;
    if (plan->method == GS_ROUTE_WINDOW_COMPARISONS) {
        job->kernels->rank_by_comparisons(plan, block->keys, found);
        return GS_OK;
    }
    for (size_t plane = 0; plane < plan->plane_count; plane++) {
        gs_window_tile tile;
        GS_TRY(sort_plane(block, plane, &tile));
        job->kernels->rank_by_counting_tree(plan, &tile, block->tile_positions, found,
                                            block->method_scratch);
        found.less += plan->line_length * job->key_size;
        found.not_greater += plan->line_length * job->key_size;
    }
    return GS_OK;
}
