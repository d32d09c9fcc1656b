// The push constants of the kernels in shaders/select/.
#ifndef GS_SELECT_CONSTANTS_H
#define GS_SELECT_CONSTANTS_H

#include "vulkan/plan/constants.h"

// The candidates among which a kernel selects: all of each row, or only some cells of it.
// A cell is 2^cell_bits consecutive elements.
GS_STRUCT(gs_candidate_rows) {
    gs_u64 elements;
    gs_u64 spans;      // One for each row, or null if the rows are equal.
    gs_u64 cells;      // For each row, the numbers of `cell_count` cells, rising.
    gs_u32 row_length; // Of the longest row.
    gs_u32 inner;      // Above 1 only with cells, or for column_minima.comp.
    gs_u32 cell_bits;
    gs_u32 cell_count;
};

// The state of one radix search. shaders/select/radix.glsl describes it.
GS_STRUCT(gs_search) {
    gs_u64 prefixes[2];
    gs_u64 undecided;
    gs_u32 ranks[2];
    gs_u32 matches;
    gs_u32 missing;
};
#define GS_SEARCH_SIZE 40

GS_STRUCT(gs_minima_constants) {
    gs_candidate_rows source;
    gs_key_target target;
    gs_u64 minima;
    gs_u32 cells_per_row;
    gs_u32 count; // Of cells, in all rows together.
};

#define GS_RANKS_IN_SEARCH 0xFFFFFFFFu

GS_STRUCT(gs_radix_constants) {
    gs_candidate_rows source;
    gs_key_target target;
    gs_u64 searches; // They and the histograms start at zero.
    gs_u64 histograms;
    gs_u64 last_present; // All later keys count as missing.
    gs_u32 rows;
    gs_u32 searches_per_row;
    gs_u32 stretch; // Candidates for each workgroup.
    gs_u32 is_first_round;
    gs_u32 cut_rank; // For a search that only needs a cut after this rank. Or GS_RANKS_IN_SEARCH.
    gs_u32 unused;
};

GS_STRUCT(gs_keep_constants) {
    gs_candidate_rows source;
    gs_target target;
    gs_u64 searches; // This, the tallies and the stretch serve rows that workgroups share.
    gs_u64 tallies;
    gs_u32 k;
    gs_u32 stretch;
};

#endif
