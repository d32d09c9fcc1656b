// Radix selection as a service: ranks in, keys out. shaders/select/radix.glsl has the method.
//
// A search runs in one workgroup, in a kernel of the caller's that is built on row_search.glsl.
// Where that would leave the GPU idle, workgroups share each row, and each round is two dispatches:
//
//     fill  radix_count  [the caller sets the ranks]  radix_narrow  (radix_count radix_narrow)...
#pragma once

#include "vulkan/select/select_constants.h"
#include "vulkan/sort/planner.h"

// The planner's side of gs_candidate_rows. There are as many rows as the planner has.
typedef struct gs_candidates {
    gs_location elements;
    gs_location spans;
    gs_location cells;
    size_t row_length;
    size_t inner;
    size_t cell_size;
    size_t cell_count; // 0 for whole rows.
} gs_candidates;

static inline size_t gs_candidates_per_row(gs_candidates c) {
    return c.cell_count ? c.cell_count * c.cell_size : c.row_length;
}

// The whole rows of the planner's source.
gs_candidates gs_whole_rows(const gs_planner *p);

// A tuned shape, for the planner's width of keys.
gs_shape gs_shape_for_keys(const gs_planner *p, gs_shape tuned);

// Gives the latest dispatch its candidates.
void gs_attach_candidates(const gs_planner *p, gs_candidate_rows *fields, gs_candidates c);

gs_key_target gs_key_target_of(const gs_planner *p);

// Whether workgroups should share each row, for so many searches in it.
bool gs_shares_rows(const gs_planner *p, gs_candidates c, size_t searches_per_row);

// One workgroup to a search

// `largest` is the tuned shape up to which the kernel holds a row in its registers.
gs_shape gs_row_search_shape(const gs_planner *p, gs_shape largest, gs_candidates c);

// Adds the caller's kernel and returns its constants, for the caller to fill in.
void *gs_add_row_searches(const gs_planner *p, const gs_shader *shader, gs_shape largest,
                          gs_candidates c, size_t searches_per_row);

// Several workgroups to a search

typedef struct gs_shared_searches {
    // The caller's choices.
    gs_candidates candidates;
    size_t per_row;
    uint64_t last_present; // Later keys are counted as missing.
    uint32_t cut_rank;     // As in gs_radix_constants.

    gs_location states; // A gs_search for each, with all rows' first searches first.
    gs_location histograms;
    size_t stretch; // Candidates for each workgroup.
} gs_shared_searches;

// Adds the dispatches up to the first count, and fills in the rest of `searches`.
void gs_start_searches(const gs_planner *p, gs_shared_searches *searches);

// Adds the others. Each search's prefixes are then the keys that were asked for.
void gs_finish_searches(const gs_planner *p, const gs_shared_searches *searches);

// Adds a kernel with a workgroup for each stretch of each search, and returns its constants.
void *gs_add_per_stretch(const gs_planner *p, const gs_shader *shader,
                         const gs_shared_searches *searches);
