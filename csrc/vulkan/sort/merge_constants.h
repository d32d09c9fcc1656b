// The push constants of the merge sort's kernels, in shaders/merge/.
#ifndef GS_MERGE_CONSTANTS_H
#define GS_MERGE_CONSTANTS_H

#include "vulkan/plan/constants.h"

// How one pass divides its rows.
GS_STRUCT(gs_pass) {
    gs_u32 rows;
    gs_u32 row_length; // For listed segments, that of the longest.
    gs_u32 run;        // The length of the source's runs, of which a row's last may be short.
    gs_u32 ways;       // Runs per merge, or per row for the tile kernel.
};

GS_STRUCT(gs_tile_constants) {
    gs_u64 source;
    gs_target target;
    gs_pass pass;
    gs_u32 kept_run;      // These two equal the run and the row's length, unless a row is one run
    gs_u32 target_length; // of which only the first k are wanted.
    gs_u32 source_inner;
    gs_u32 row_slots;     // For each row in a tile.
    gs_u32 width;         // Rows side by side in a tile.
    gs_u32 slabs;         // Steps along the outer axis in a tile.
    gs_u32 shuffle_lanes; // Threads that merge by shuffles before shared memory takes over.
    gs_u32 unused;
};

GS_STRUCT(gs_partition_constants) {
    gs_planes source;
    gs_u64 slices;   // The records of shaders/merge/slices.glsl.
    gs_u64 segments; // A span for each row, or null if the rows are equal.
    gs_pass pass;
    gs_u32 tile_length;
    gs_u32 target_inner;
    gs_u32 original_length;
    gs_u32 is_shuffled; // Whether an earlier run may hold later indices.
};

GS_STRUCT(gs_merge_constants) {
    gs_planes source;
    gs_u64 slices;
    gs_target target;
};

GS_STRUCT(gs_merge_by_counting_constants) {
    gs_planes source;
    gs_target target;
    gs_pass pass;
};

GS_STRUCT(gs_transpose_constants) {
    gs_u64 source;
    gs_u64 target;
    gs_u32 lines; // The source's last two axes.
    gs_u32 columns;
    gs_u32 tile_width;
    gs_u32 target_size; // Of an element, since indices may widen on the way.
};

#endif
