// The push constants of shaders/ops/searchsorted.comp and search_tree.comp.
#ifndef GS_SEARCHSORTED_CONSTANTS_H
#define GS_SEARCHSORTED_CONSTANTS_H

#include "vulkan/plan/constants.h"

// Words that describe one axis on which the inputs are broadcast: the output's extent, and then how
// many rows a step along it skips in the sorted array and in the queries.
#define GS_BROADCAST_WORDS 4

#define GS_NODE_SIZE 16        // Bytes in a node of a search tree.
#define GS_QUERIES_PER_ENTRY 8 // A workgroup serves this many for each key in its table.

// The options.
#define GS_RIGHT_SIDE 1
#define GS_FROM_END 2

GS_STRUCT(gs_searchsorted_constants) {
    gs_key_target target;
    gs_u64 sorted;
    gs_u64 queries;
    gs_u64 positions; // The output.
    gs_u64 sorter;    // This and the next three may be null.
    gs_u64 limits;
    gs_u64 axes; // If anything is broadcast: the axes that are not searched, fastest first.
    gs_u64 tree;
    gs_u32 sorted_length;
    gs_u32 sorted_inner;
    gs_u32 query_length;
    gs_u32 query_inner;
    gs_u32 inner; // The output's.
    gs_u32 count; // The output's elements.
    gs_u32 sorter_size;
    gs_u32 table_levels;
    gs_u32 tree_gap; // A power of the tree's fan-out.
    gs_u32 options;
};

#endif
