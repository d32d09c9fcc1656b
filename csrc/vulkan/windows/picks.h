// Which of a window's sorted cells give its result, tabulated by the number of cells that count.
#pragma once

#include "ops/quantiles.h"
#include "vulkan/windows/problem.h"

// For some consecutive planes of the result.
typedef struct gs_picks {
    size_t first_plane;
    size_t planes;
    size_t least_count; // The fewest cells that count in a window with a result.
    size_t per_plane;   // One for each count from there to all the window's cells, or else one.
    gs_pick *list;
    uint32_t writes;             // GS_WRITES_ELEMENTS, GS_WRITES_PAIRS or GS_WRITES_RANKS.
    gs_quantile_formula formula; // For pairs.
} gs_picks;

// Tabulates as many planes from `first_plane` as fit a table of bounded size, and at least one.
// The caller frees `list`.
gs_status gs_list_picks(gs_picks *picks, const gs_window_problem *problem, size_t first_plane);

// Of one plane, counted from `first_plane`.
static inline const gs_pick *gs_picks_of(const gs_picks *picks, size_t plane) {
    return picks->list + (plane * picks->per_plane);
}

// Whether NaN or NaT can be among a dtype's elements.
bool gs_has_missing_values(gs_dtype dtype);
