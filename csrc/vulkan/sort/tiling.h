// Chooses the shape of a merge sort's tiles and the width of its passes, by a model of their costs.
#pragma once

#include "vulkan/sort/planner.h"

enum {
    GS_ALIGNED_ITEMS = 32 // Runs and tiles start on such a boundary, for coalescing.
};

// One way to run the tile kernel.
typedef struct gs_tiling {
    gs_shape shape;
    size_t inner; // 1 if the array is transposed first.
    size_t run;
    size_t team;  // Threads per run.
    size_t lanes; // Threads that merge by shuffles.
    size_t width; // This and `slabs` are as in shaders/merge/tile.comp.
    size_t slabs;
    size_t groups;
} gs_tiling;

typedef struct gs_merging {
    bool by_counting;
    size_t ways;
} gs_merging;

// Whether any of the tuned tiles holds a whole row.
bool gs_row_fits_tile(const gs_planner *p);

gs_tiling gs_choose_tiling(const gs_planner *p);
gs_merging gs_choose_merging(const gs_planner *p, gs_row_runs source);

// The length that cuts `size` into the fewest parts of at most `capacity`, all nearly equal.
static inline size_t gs_even_part(size_t size, size_t capacity) {
    return gs_min(gs_round_up(gs_ceil_div(size, gs_ceil_div(size, capacity)), GS_ALIGNED_ITEMS),
                  size);
}

static inline gs_row_runs gs_after_merging(gs_row_runs source, size_t ways) {
    return (gs_row_runs){source.length, gs_min(source.run * ways, source.length)};
}
