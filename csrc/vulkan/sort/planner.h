// A planner adds the passes of one sort to a plan. It knows the rows, and where the items lie after
// the passes so far. An item is a key, with its index if the sort needs that.
#pragma once

#include "vulkan/plan/constants.h"
#include "vulkan/sort/plans.h"

// Where a pass finds or leaves its keys and its indices.
typedef struct gs_items {
    gs_location keys;
    gs_location indices;
    size_t bytes;
    bool are_elements; // The keys are still the input's elements, and have no indices yet.
} gs_items;

typedef struct gs_planner {
    gs_plan *plan;
    const gs_gpu *gpu;
    const gs_sort_tuning *shapes;
    gs_compute_kernel kernel; // What all the kernels have in common.

    gs_dtype dtype;
    bool descending;
    gs_location input;
    gs_block input_block;
    gs_items output;
    size_t value_size; // Of the outputs. Zero for one that is not wanted.
    size_t index_size;

    // The rows to sort. Listed segments are planned as rows of the longest one's length.
    gs_block block;
    size_t rows;
    size_t keep; // How many of each sorted row are wanted.
    bool is_listed;
    bool is_shuffled;     // Indices do not rise along a row, because a sample sort has split it.
    gs_location segments; // The spans of listed segments.

    gs_items source; // What the next pass reads.
} gs_planner;

// Rows of `length` items in sorted runs of `run`.
typedef struct gs_row_runs {
    size_t length;
    size_t run;
} gs_row_runs;

gs_planner gs_planner_for(gs_plan *plan, const gs_gpu *gpu, const gs_request *sort);
gs_planner gs_planner_for_segments(gs_plan *plan, const gs_gpu *gpu, const gs_request *sort,
                                   gs_segments segments);

// Sets aside `bytes` of GS_TABLES.
gs_location gs_add_table(const gs_planner *p, size_t bytes);

// `items` is the work of all the workgroups together, by which submissions are paced.
gs_planned_dispatch *gs_add_dispatch(const gs_planner *p, const gs_shader *shader, gs_shape shape,
                                     size_t groups, size_t items);

// Lets the latest dispatch use subgroups, if it can. False if it cannot.
bool gs_use_subgroups(const gs_planner *p);

// Binds a push constant of the latest dispatch to a location, to which it writes `bytes`.
// A dispatch's target must be bound first, because its other buffers may not borrow an output that
// it writes.
void gs_attach(const gs_planner *p, uint64_t *field, gs_location location, size_t bytes);
void gs_attach_items(const gs_planner *p, gs_planes *fields, gs_items items);

// The pair of scratch buffers that does not hold the source.
gs_items gs_other_pair(const gs_planner *p);

// A target with only what maps elements to keys.
gs_target gs_key_mapping(const gs_planner *p);

// Makes the latest dispatch the last of its pass. It fills in the dispatch's `target`, makes that
// the next source, and returns the source that the pass reads. If the rows of `result` are sorted
// throughout, they are written as elements, `inner` rows side by side.
gs_items gs_end_pass(gs_planner *p, gs_target *target, gs_row_runs result, size_t inner);

// Whether a merge sort would begin with tile.comp, rather than with segments.comp.
static inline bool gs_sorts_tiles(const gs_planner *p) {
    return p->source.are_elements && !p->is_listed;
}

// Plans a merge sort of the planner's rows. It keeps less than whole rows only if they fit a tile.
void gs_add_merge_sort(gs_planner *p);

// Until the last pass, rows are contiguous whatever the input's were.
static inline size_t gs_inner_of(gs_row_runs result, size_t inner) {
    return result.run == result.length ? inner : 1;
}
