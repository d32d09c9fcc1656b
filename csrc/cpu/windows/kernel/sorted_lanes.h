// 1-D windows of moderate length. Each lane follows a series of its own, and keeps its window
// sorted. One pass without a branch deletes the oldest key and inserts the newest.
#pragma once

#include "cpu/kernel/transpose.h"

// Where the lanes find their keys, and their places among the outputs.
typedef struct lane_series {
    const key *keys;
    size_t pitch;  // From one step to the next, in the keys and the results.
    size_t steps;  // How many steps give a result.
    size_t lanes;  // How many lanes are in use.
    size_t output; // Where the first lane's first output is in the array of ranks.
    size_t ranks_per_step;
    size_t ranks_per_lane;
} lane_series;

// `window` has a vector for each of its `size` ranks, and each lane holds its `oldest`.
GS_SPECIALIZED void replace_key(key *window, size_t size, vec oldest, vec newest) {
    vec previous = vec_broadcast(KEY_MIN);
    vec current = vec_load(window);
    GS_UNROLLED_BY(4)
    for (size_t i = 0; i + 1 < size; i++) {
        const vec next = vec_load(window + ((i + 1) * LANES));
        const vec kept = vec_if_greater(oldest, current, current, next);
        vec_store(window + (i * LANES), vec_max(previous, vec_min(kept, newest)));
        previous = kept;
        current = next;
    }
    vec_store(window + ((size - 1) * LANES), vec_max(previous, newest));
}

GS_SPECIALIZED void read_rank(key *target, const key *window, const gs_selection *selection,
                              const lane_series *series, size_t step) {
    if (selection->ranks) {
        const int32_t *ranks = selection->ranks + series->output + (step * series->ranks_per_step);
        GS_UNROLLED
        for (size_t lane = 0; lane < LANES; lane++) {
            if (lane < series->lanes) {
                target[lane] =
                    window[((size_t)ranks[lane * series->ranks_per_lane] * LANES) + lane];
            }
        }
    } else if (series->lanes == LANES) {
        vec_store(target, vec_load(window + (selection->rank * LANES)));
    } else {
        vec_store_first(target, vec_load(window + (selection->rank * LANES)), series->lanes);
    }
}

// Results go to the selections' keys from `first` on. `window` has room for size + 1 vectors.
static void slide_lanes(lane_series series, size_t size, const gs_selection *selections,
                        size_t count, size_t first, key *window) {
    const vec nothing = vec_broadcast(KEY_MAX);
    for (size_t i = 0; i <= size; i++) {
        vec_store(window + (i * LANES), nothing);
    }
    for (size_t i = 0; i + 1 < size; i++) {
        replace_key(window, i + 1, nothing, vec_load(series.keys + (i * series.pitch)));
    }
    vec oldest = nothing;
    for (size_t step = 0; step < series.steps; step++) {
        const key *start = series.keys + (step * series.pitch);
        replace_key(window, size, oldest, vec_load(start + ((size - 1) * series.pitch)));
        oldest = vec_load(start);
        const size_t place = first + (step * series.pitch);
        for (const gs_selection *s = selections; s < selections + count; s++) {
            read_rank((key *)s->keys + place, window, s, &series, step);
            if (s->next_keys) {
                read_rank((key *)s->next_keys + place, window + LANES, s, &series, step);
            }
        }
    }
}

// The series lie side by side, as the columns of a table do.
static void slide_down_columns(const gs_window_plan *plan, const key *keys, size_t output,
                               const gs_selection *selections, size_t count, key *scratch) {
    const size_t width = plan->run_pitch;
    for (size_t column = 0; column < width; column += LANES) {
        const lane_series series = {
            .keys = keys + column,
            .pitch = width,
            .steps = plan->line_length / width,
            .lanes = gs_min(width - column, LANES),
            .output = output + column,
            .ranks_per_step = width,
            .ranks_per_lane = 1,
        };
        slide_lanes(series, plan->window_cells, selections, count, series.output, scratch);
    }
}

// One series is cut into overlapping stretches, which a transposition lays side by side. The
// scratch holds the window, the stretches, and then their results. The last stretch may spill onto
// the next line's results, which overwrite it.
static void slide_along_series(const gs_window_plan *plan, const key *keys, size_t output,
                               const gs_selection *selections, size_t count, key *scratch) {
    const size_t size = plan->window_cells;
    const size_t steps = gs_ceil_div(plan->line_length, LANES);
    key *stretches = scratch + ((size + 1) * LANES);
    transpose(stretches, LANES, keys, (ptrdiff_t)steps, LANES, steps + size - 1, false);

    gs_selection across[GS_MAX_SELECTIONS];
    key *results = stretches + ((steps + size - 1) * LANES);
    for (size_t i = 0; i < count; i++, results += 2 * steps * LANES) {
        across[i] = selections[i];
        across[i].keys = (char *)results;
        across[i].next_keys = selections[i].next_keys ? (char *)(results + (steps * LANES)) : NULL;
    }
    const lane_series series = {stretches, LANES, steps, LANES, output, 1, steps};
    slide_lanes(series, size, across, count, 0, scratch);
    for (size_t i = 0; i < count; i++) {
        transpose((key *)selections[i].keys + output, (ptrdiff_t)steps, across[i].keys, LANES,
                  steps, LANES, false);
        if (across[i].next_keys) {
            transpose((key *)selections[i].next_keys + output, (ptrdiff_t)steps,
                      across[i].next_keys, LANES, steps, LANES, false);
        }
    }
}

static void select_by_sorted_lanes(const gs_window_plan *plan, const void *keys,
                                   const gs_selection *selections, size_t count, void *scratch) {
    for (size_t line = 0; line < plan->line_count; line++) {
        const key *start = (const key *)keys + plan->line_starts[line];
        const size_t output = line * plan->line_length;
        if (plan->run_pitch == 1) {
            slide_along_series(plan, start, output, selections, count, scratch);
        } else {
            slide_down_columns(plan, start, output, selections, count, scratch);
        }
    }
}
