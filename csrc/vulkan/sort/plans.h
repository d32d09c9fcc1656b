// The ways to sort, each as a function that adds its dispatches to a plan.
#pragma once

#include "common/keys.h"
#include "vulkan/plan/plan.h"

// Whether indices travel with the keys: they are wanted, or they keep zeros and NaNs in order.
static inline bool gs_is_indexed(gs_dtype dtype, gs_order order, bool wants_indices) {
    return wants_indices || (order.stable && gs_is_float(dtype));
}

static inline size_t gs_key_size(gs_dtype dtype) {
    return dtype.size == 8 ? 8 : 4;
}

// Whole equal rows, by merging:
//
//     [transpose]  tile  (partition merge | merge_by_counting)...  [transpose]
void gs_plan_merge_sort(gs_plan *plan, const gs_gpu *gpu, const gs_request *sort);

// Stretches of a sort's input, each to be sorted by itself into the same stretch of the outputs.
typedef struct gs_segments {
    gs_location spans;
    size_t count;
    size_t longest;
    gs_role source;        // GS_INPUT, or the keys of the pair that holds them as items.
    uint64_t kept_offsets; // The address of the request's, or 0 if whole segments are wanted.
    size_t most_kept;      // With those, the most items that are wanted of any segment.
} gs_segments;

// Adds segments of like lengths, which need not wait for any others in the plan. By merging:
//
//     segments  (partition merge)...
void gs_plan_segments(gs_plan *plan, const gs_gpu *gpu, const gs_request *sort,
                      gs_segments segments);

// A bucket may come out too large for the finish. The first word of GS_TABLES tells whether any
// did. If so, `collecting` joins the pieces of those buckets, which are then sorted as `segments`.
typedef struct gs_oversize_buckets {
    gs_plan collecting;
    gs_segments segments;
} gs_oversize_buckets;

// Equal, contiguous and long rows, by splitting them into buckets around splitters from a sample:
//
//     sample  (a merge sort)  splitters  split  [bucket_spans split]  finish
//
// Only if gs_sample_sort_pays. `oversize->collecting` needs room for one dispatch.
void gs_plan_sample_sort(gs_plan *plan, const gs_gpu *gpu, const gs_request *sort,
                         gs_oversize_buckets *oversize);

// Whether the tuning favours it for these rows, once they are contiguous, and whether the free
// memory holds its scratch and `other_bytes` besides.
bool gs_sample_sort_pays(const gs_gpu *gpu, const gs_request *sort, size_t other_bytes);
