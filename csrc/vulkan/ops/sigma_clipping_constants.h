// The push constants of the kernels that clip rows.
#ifndef GS_SIGMA_CLIPPING_CONSTANTS_H
#define GS_SIGMA_CLIPPING_CONSTANTS_H

#include "vulkan/ops/sorted_rows_constants.h"

#define GS_MOMENT_TREE_BITS 4 // A node of the tree has 2^4 children.

// shaders/ops/moment_tree.glsl describes the table and the tree.
GS_STRUCT(gs_clipping_constants) {
    gs_sorted_rows sorted;
    gs_u64 table;
    gs_u64 tree;
    gs_u64 outputs[5]; // The last two may be null.
    // Each row's interval for its next round, from one dispatch to the next. Null if one will do.
    gs_u64 intervals;
    gs_u32 levels; // Of the tree that are complete.
    gs_u32 rounds; // In this dispatch, at most.
    gs_u32 pass;   // The number of this dispatch, from 1.
    gs_u32 unused;
};

#endif
