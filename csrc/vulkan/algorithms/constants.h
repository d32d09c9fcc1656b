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
    gs_u64 splits; // The records of shaders/splits.glsl.
    gs_pass pass;
    gs_u32 tile_length;
    gs_u32 target_inner;
};

GS_STRUCT(gs_merge_constants) {
    gs_planes source;
    gs_u64 splits;
    gs_target target;
};

GS_STRUCT(gs_rank_constants) {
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
