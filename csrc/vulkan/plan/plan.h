// A plan: the kernels of one sort, with their shapes and the buffers that they name. Making one
// touches no device.
#pragma once

#include "common/keys.h"
#include "vulkan/backend.h"
#include "vulkan/plan/constants.h"

// The buffers of a sort. Stages write to the even and the odd pair in turn, and the last to the
// outputs.
typedef enum gs_role {
    GS_ABSOLUTE, // None: an offset into it is an address.
    GS_INPUT,
    GS_VALUES,
    GS_INDICES,
    GS_EVEN_KEYS,
    GS_EVEN_INDICES,
    GS_ODD_KEYS,
    GS_ODD_INDICES,
    GS_SLICES,
    GS_TABLES, // A sample sort's sample, splitters and pieces.
    GS_ROLES,
} gs_role;

typedef struct gs_location {
    gs_role role;
    size_t offset;
} gs_location;

// A field of a dispatch's constants that holds an offset, and awaits a buffer's address.
typedef struct gs_binding {
    uint8_t field;
    uint8_t role;
} gs_binding;

typedef struct gs_planned_dispatch {
    gs_dispatch dispatch;
    size_t bytes; // Read and written, counting each element once.
    bool writes_output;
    uint8_t binding_count;
    gs_binding bindings[10];
    union {
        gs_tile_constants tile;
        gs_segments_constants segments;
        gs_partition_constants partition;
        gs_merge_constants merge;
        gs_merge_by_counting_constants rank;
        gs_transpose_constants transpose;
        gs_sample_constants sample;
        gs_splitters_constants splitters;
        gs_split_constants split;
        gs_bucket_spans_constants bounds;
        gs_bucket_constants bucket;
        uint64_t fields[GS_PUSH_CONSTANT_BYTES / sizeof(uint64_t) - 1];
    } constants;
} gs_planned_dispatch;

// The caller zeroes it but for `dispatches`, which has room for GS_MAX_STEPS for each thing
// planned.
typedef struct gs_plan {
    gs_planned_dispatch *dispatches;
    size_t count;
    size_t bytes[GS_ROLES];   // What each buffer must hold, in whole 16s.
    bool needs_own[GS_ROLES]; // Whether it is used once the outputs are, and so cannot borrow them.
} gs_plan;

// Whether indices travel with the keys: they are wanted, or they keep zeros and NaNs in order.
static inline bool gs_is_indexed(gs_dtype dtype, gs_order order, bool wants_indices) {
    return wants_indices || (order.stable && gs_is_float(dtype));
}

static inline size_t gs_key_size(gs_dtype dtype) {
    return dtype.size == 8 ? 8 : 4;
}

// Equal rows, by merging:
//
//     [transpose]  tile  (partition merge | rank)...  [transpose]
void gs_plan_merge_sort(gs_plan *plan, const gs_gpu *gpu, const gs_request *sort);

// Stretches of a sort's input, each to be sorted by itself into the same stretch of the outputs.
typedef struct gs_segments {
    gs_location spans;
    size_t count;
    size_t longest;
    gs_role source;     // GS_INPUT, or the keys of the pair that holds them as items.
    bool follow_others; // Those planned just before, for which they need not wait.
} gs_segments;

// Adds segments of like lengths, by merging:
//
//     segments  (partition merge)...
void gs_plan_segments(gs_plan *plan, const gs_gpu *gpu, const gs_request *sort,
                      gs_segments segments);

// What a sample sort does about buckets that were too large, which the first word of GS_TABLES will
// tell: a plan that joins their pieces, and the segments that this leaves to be sorted.
typedef struct gs_leftovers {
    gs_plan collecting;
    gs_segments segments;
} gs_leftovers;

// Equal, contiguous and long rows, by splitting them into buckets around splitters from a sample:
//
//     sample  (a merge sort)  splitters  split  [bounds split]  finish
//
// False, having planned nothing, where the tuning or the free memory speaks against it.
// `leftovers->collecting` needs room for one dispatch.
bool gs_plan_sample_sort(gs_plan *plan, const gs_gpu *gpu, const gs_request *sort,
                         gs_leftovers *leftovers);
