// The push constants of the sample sort's kernels, in shaders/sample/.
#ifndef GS_SAMPLE_CONSTANTS_H
#define GS_SAMPLE_CONSTANTS_H

#include "vulkan/plan/constants.h"

GS_STRUCT(gs_sampling) {
    gs_u32 per_row;
    gs_u32 spacing; // The row's length over `per_row`: the whole part, then 32 bits of fraction.
    gs_u32 spacing_fraction;
    gs_u32 seed;
};

GS_STRUCT(gs_sample_constants) {
    gs_u64 source;
    gs_u64 target;
    gs_sampling sampling;
    gs_u32 row_length;
    gs_u32 count;
};

GS_STRUCT(gs_splitters_constants) {
    gs_planes sorted;
    gs_u64 splitters; // One for each final bucket, as shaders/sample/sampling.glsl describes them.
    gs_u64 oversize;  // As in gs_bucket_constants. This kernel clears the flag.
    gs_target target; // Only its mapping of elements to keys is used.
    gs_sampling sampling;
    gs_u32 oversampling;
    gs_u32 count;
};

// shaders/sample/pieces.glsl describes the tables of pieces and of tasks.
GS_STRUCT(gs_split_constants) {
    gs_planes source;
    gs_u64 source_pieces; // This and the tasks are for the second level.
    gs_u64 tasks;
    gs_u64 splitters;
    gs_u64 pieces;
    gs_target target;
    gs_u32 tiles;
    gs_u32 ways;
    gs_u32 stride; // How many final buckets each bucket of this level holds.
    gs_u32 seed;
};

GS_STRUCT(gs_bucket_spans_constants) {
    gs_u64 pieces;
    gs_u64 spans;
    gs_u64 tasks;
    gs_u32 ways;
    gs_u32 row_length;
    gs_u32 tile_length;
    gs_u32 tiles;
};

// For the kernels in which each workgroup serves a final bucket.
GS_STRUCT(gs_bucket_constants) {
    gs_planes source;
    gs_u64 source_pieces;
    gs_u64 segments; // The spans of the first level's buckets, or null if it is the only level.
    gs_u64 splitters;
    gs_u64 oversize; // A flag for whether any bucket is too large; from byte 8, a span for each.
    gs_target target;
    gs_u32 source_ways;
    gs_u32 source_tile_length;
    gs_u32 source_tiles;
    gs_u32 buckets_per_row;
};

#endif
