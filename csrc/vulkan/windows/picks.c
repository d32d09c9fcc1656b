#include "vulkan/windows/picks.h"

#include "common/keys.h"
#include "vulkan/driver/adapters.h"

#include <stdlib.h>

enum {
    MOST_PICKS = 1 << 20 // In a table of several planes.
};

bool gs_has_missing_values(gs_dtype dtype) {
    return gs_is_float(dtype) || dtype.kind == GS_TIME;
}

// The kernels take every NaN as absent. Where a NaN is to spoil its window instead, demanding that
// all the cells count has that effect.
static size_t least_count_for(const gs_window_problem *problem) {
    const gs_windows *windows = problem->windows;
    const bool may_lack_cells =
        gs_has_cut_off_border(&problem->axes) ||
        (windows->skips_nan && gs_has_missing_values(problem->source_dtype));
    return may_lack_cells ? windows->min_count : gs_max(windows->min_count, problem->window_cells);
}

static void list_filter_picks(gs_picks *picks, const gs_windows *windows, size_t window_cells) {
    for (size_t i = 0; i < picks->per_plane; i++) {
        const uint32_t rank = gs_filter_rank(windows, gs_min(picks->least_count + i, window_cells));
        picks->list[i] = (gs_pick){.low = rank, .high = rank};
    }
}

static void list_quantile_picks(gs_picks *picks, const gs_window_problem *problem) {
    const gs_quantiles *all = &problem->windows->quantiles;
    picks->formula = gs_formula_for(all, problem->source_dtype, problem->result_dtype);
    assert(picks->formula.positions.width == 64 &&
           picks->formula.positions.fraction == GS_REAL_FRACTION);
    // Integers become floats on the way of a pair, even where a quantile falls on an element.
    bool has_pairs = problem->result_dtype.kind != problem->source_dtype.kind;
    gs_pick *next = picks->list;
    for (size_t plane = 0; plane < picks->planes; plane++) {
        const gs_probability probability = gs_probability_at(all, picks->first_plane + plane);
        for (size_t i = 0; i < picks->per_plane; i++) {
            const size_t count = gs_min(picks->least_count + i, problem->window_cells);
            const gs_position at = gs_position_of(picks->formula, probability, count);
            *next++ = (gs_pick){at.low, at.high, gs_bits_of(at.weight)};
            has_pairs |= at.low != at.high;
        }
    }
    picks->writes = has_pairs ? GS_WRITES_PAIRS : GS_WRITES_ELEMENTS;
}

gs_status gs_list_picks(gs_picks *picks, const gs_window_problem *problem, size_t first_plane) {
    const gs_window_statistic statistic = problem->windows->statistic;
    const size_t least_count = least_count_for(problem);
    const size_t most_count = statistic == GS_RANK_OF_ELEMENT ? 0 : problem->window_cells;
    const size_t per_plane = gs_max(most_count, least_count) - least_count + 1;
    *picks = (gs_picks){
        .first_plane = first_plane,
        .planes = gs_min(problem->planes - first_plane, gs_max(MOST_PICKS / per_plane, 1)),
        .least_count = gs_min(least_count, problem->window_cells + 1),
        .per_plane = per_plane,
        .writes = statistic == GS_RANK_OF_ELEMENT ? GS_WRITES_RANKS : GS_WRITES_ELEMENTS,
    };
    assert(picks->planes * per_plane > 0);
    picks->list = calloc(picks->planes * per_plane, sizeof *picks->list);
    if (!picks->list) {
        return gs_out_of_host_memory("list the ranks that windows need");
    }
    if (statistic == GS_WINDOW_QUANTILES) {
        list_quantile_picks(picks, problem);
    } else if (statistic != GS_RANK_OF_ELEMENT) {
        list_filter_picks(picks, problem->windows, problem->window_cells);
    }
    return GS_OK;
}
