// The push constants of shaders/ops/searchsorted.comp.
#ifndef GS_SEARCHSORTED_CONSTANTS_H
#define GS_SEARCHSORTED_CONSTANTS_H

#include "vulkan/plan/constants.h"

// Words that describe one axis on which the inputs are broadcast: the output's extent, and then how
// many rows a step along it skips in the sorted array and in the queries.
#define GS_BROADCAST_WORDS 4

GS_STRUCT(gs_searchsorted_constants) {
    gs_key_target target;
    gs_u64 sorted;
    gs_u64 queries;
    gs_u64 sorter; // These two may be null.
    gs_u64 limits;
    gs_u64 positions;  // The output.
    gs_u64 axes;       // The axes that are not searched, fastest first.
    gs_u32 axis_count; // 0 if nothing is broadcast.
    gs_u32 sorted_length;
    gs_u32 sorted_inner;
    gs_u32 query_length;
    gs_u32 query_inner;
    gs_u32 inner; // The output's.
    gs_u32 count; // The output's elements.
    gs_u32 sorter_size;
    gs_u32 table_levels;
    gs_u32 share; // With a table: the queries that a workgroup serves.
    gs_u32 is_right;
    gs_u32 counts_from_end;
};

#endif
