// Each kernel's push constants. This file is both C and GLSL, so the two sides cannot disagree.
//
// Kernels see an array as (outer, length, inner), with its rows along the middle axis.
// No struct has padding, because recorded commands are compared by their bytes.

#ifdef VULKAN
#define GS_STRUCT(name) struct name
#define gs_u32 uint
#define gs_u64 uvec2
#else
#pragma once
#include <stdint.h>
#define GS_STRUCT(name)                                                                            \
    typedef struct name name;                                                                      \
    struct name
typedef uint32_t gs_u32;
typedef uint64_t gs_u64;
#endif

#define GS_FLOAT_KEYS 1
#define GS_WRITES_KEYS 2
#define GS_WRITES_INDICES 4
#define GS_DECODES 8 // The keys are written as elements again.
#define GS_WIDE_INDICES 16
#define GS_ENCODES 32 // The source holds elements, not keys.

// Keys and their indices lie in separate arrays.
GS_STRUCT(gs_planes) {
    gs_u64 keys;
    gs_u64 indices;
};

// Where a kernel writes its items, and in what form.
GS_STRUCT(gs_target) {
    gs_planes planes;
    gs_u64 flip; // These two are gs_key_map's.
    gs_u64 bias;
    gs_u64 original; // The sort's input, for the zeros and NaNs whose keys are shared.
    gs_u32 original_length;
    gs_u32 original_inner;
    gs_u32 inner;
    gs_u32 flags;
};

// How one pass divides its rows.
GS_STRUCT(gs_pass) {
    gs_u32 rows;
    gs_u32 source_length;
    gs_u32 target_length;
    gs_u32 run;      // The length of the source's runs, of which a row's last may be short.
    gs_u32 kept_run; // Likewise the target's: less than was merged if only a top k is wanted.
    gs_u32 ways;     // Runs per merge, or per row for the tile kernel.
};

GS_STRUCT(gs_tile_constants) {
    gs_u64 source;
    gs_target target;
    gs_pass pass;
    gs_u32 source_inner;
    gs_u32 row_slots;     // For each row in a tile.
    gs_u32 width;         // Rows side by side in a tile.
    gs_u32 slabs;         // Steps along the outer axis in a tile.
    gs_u32 shuffle_lanes; // Threads that merge by shuffles before shared memory takes over.
    gs_u32 unused;
};

GS_STRUCT(gs_partition_constants) {
    gs_planes source;
    gs_u64 splits;   // The records of shaders/merge/slices.glsl.
    gs_u64 segments; // A span for each row, or null if the rows are equal.
    gs_pass pass;
    gs_u32 tile_length;
    gs_u32 target_inner;
    gs_u32 original_length;
    gs_u32 is_shuffled; // Whether an earlier run may hold later indices.
};

GS_STRUCT(gs_merge_constants) {
    gs_planes source;
    gs_u64 splits;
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

GS_STRUCT(gs_gather_constants) {
    gs_u64 source;
    gs_u64 indices;
    gs_u64 target;
    gs_u32 index_size;
    gs_u32 count;
    gs_u32 row_length;
    gs_u32 inner;
};

GS_STRUCT(gs_fill_constants) {
    gs_u64 target;
    gs_u64 pattern;
    gs_u32 blocks; // Of 16 bytes.
    gs_u32 unused;
};

// Segments

#define GS_SPAN_SIZE 8            // A start and a length.
#define GS_BAD_LENGTH 0xFFFFFFFFu // Of a span that bad offsets gave.
// Class 0 holds those. Class c from 2 holds the other lengths up to 2^c.
#define GS_SIZE_CLASSES 33

GS_STRUCT(gs_size_class) {
    gs_u32 count;
    gs_u32 longest;
    gs_u32 listed;
    gs_u32 unused;
};

GS_STRUCT(gs_spans_constants) {
    gs_u64 offsets;
    gs_u64 spans;
    gs_u32 rows;
    gs_u32 total;
    gs_u32 is_signed;
    gs_u32 unused;
};

GS_STRUCT(gs_size_classes_constants) {
    gs_u64 spans;
    gs_u64 classes; // They start at zero.
    gs_u64 list;    // Null while counting.
    gs_u32 count;
    gs_u32 unused;
};

GS_STRUCT(gs_segments_constants) {
    gs_planes source;
    gs_u64 segments; // A span for each.
    gs_target target;
    gs_u32 count;
    gs_u32 run;
    gs_u32 runs_per_segment;
    gs_u32 teams; // In a workgroup. One, if a segment has several runs.
    gs_u32 team_size;
    gs_u32 shuffle_lanes;
};

GS_STRUCT(gs_heads_constants) {
    gs_u64 source;
    gs_u64 target;
    gs_u64 spans;
    gs_u64 kept_offsets; // Of 8 bytes each.
    gs_u32 rows;
    gs_u32 count;
};

// Sample sort

GS_STRUCT(gs_sampling) {
    gs_u32 per_row;
    gs_u32 spacing; // The row's length over that, with 32 bits after the point.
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
    gs_u64 leftovers; // For it to clear their flag.
    gs_target target; // For its key mapping.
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
    gs_u32 stride; // Final buckets in each of this level's.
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
    gs_u64 leftovers; // Whether any bucket is too large to finish; from byte 8, the spans of those.
    gs_target target;
    gs_u32 source_ways;
    gs_u32 source_tile_length;
    gs_u32 source_tiles;
    gs_u32 buckets_per_row;
};

// Last dispatches

// The part of a gs_target that shaders/lib/keys.glsl reads.
GS_STRUCT(gs_key_target) {
    gs_u64 flip;
    gs_u64 bias;
    gs_u32 flags;
    gs_u32 unused;
};

GS_STRUCT(gs_sorted_rows) {
    gs_u64 values;
    gs_u64 offsets; // Null if the rows are equal.
    gs_u32 element_size;
    gs_u32 offset_size;
    gs_u32 rows;
    gs_u32 row_length; // Of all the ragged rows together.
    gs_u32 inner;
    gs_u32 unused;
};

GS_STRUCT(gs_quantiles_constants) {
    gs_sorted_rows sorted;
    gs_u64 table; // As shaders/ops/quantile_table.glsl describes it.
    gs_u64 result;
    gs_u32 count;
    gs_u32 unused;
};

#define GS_DIGIT_BITS 11
#define GS_SEARCH_SIZE (32 + (8 << GS_DIGIT_BITS))
#define GS_SEARCH_STRETCH 16384 // Keys for each workgroup.

GS_STRUCT(gs_search_constants) {
    gs_u64 source;
    gs_u64 searches; // As shaders/select/radix.glsl describes them.
    gs_u64 table;
    gs_u64 result;
    gs_u64 last_present; // All later keys stand for NaN or NaT.
    gs_key_target target;
    gs_u32 rows;
    gs_u32 row_length;
    gs_u32 quantiles;
    gs_u32 known_bits;
};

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
    gs_u64 tally; // Null if it is not wanted, as the tree is unless ranks are dense.
    gs_u64 tree;
    gs_u64 last_present;
    gs_key_target target;
    gs_u32 count;
    gs_u32 low_weight; // These two are gs_tie_weights.
    gs_u32 high_weight;
    gs_u32 skips_nan;
};

#define GS_VIEW_DIMS 11

GS_STRUCT(gs_view_constants) {
    gs_u64 source;
    gs_u64 target;
    gs_u32 start;
    gs_u32 count;
    gs_u32 ndim;
    gs_u32 unused;
    gs_u32 shape[GS_VIEW_DIMS];
    gs_u32 strides[GS_VIEW_DIMS];
};
