// The push constants of the kernels that find ranks.
#ifndef GS_RANKS_CONSTANTS_H
#define GS_RANKS_CONSTANTS_H

#include "vulkan/ops/sorted_rows_constants.h"

GS_STRUCT(gs_tie_tree_constants) {
    gs_sorted_rows sorted;
    gs_u64 tree; // As shaders/ops/ties.glsl describes it.
    gs_key_target target;
    gs_u32 count;
    gs_u32 level; // Where it starts in the tree.
    gs_u32 level_size;
    gs_u32 unused;
};

GS_STRUCT(gs_ranks_constants) {
    gs_sorted_rows sorted;
    gs_u64 indices;
    gs_u64 result;
    gs_u64 report; // Null if it is not wanted, as the tree is unless ranks are dense.
    gs_u64 tree;
    gs_u64 last_present;
    gs_key_target target;
    gs_u32 count;
    gs_u32 low_weight; // These two are gs_tie_weights.
    gs_u32 high_weight;
    gs_u32 skips_nan;
};

#endif
