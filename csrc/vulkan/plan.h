// Decides which kernels a sort runs, and their shapes. It touches no device.
//
//     [transpose]  tile  (partition merge | rank)...  [transpose]
//
// Each stage reads what the one before wrote.
#pragma once

#include "vulkan/pass.h"
#include "vulkan/pipelines.h"
#include "vulkan/tuning.h"

typedef struct gs_step {
    gs_kernel kernel;
    gs_pass pass; // Without addresses.
    size_t groups;
    size_t stage;
    size_t key_bytes;   // Written to the stage's target.
    size_t index_bytes; // Likewise.
} gs_step;

typedef struct gs_plan {
    size_t step_count;
    size_t stage_count;
    size_t split_bytes;
    gs_step steps[GS_MAX_PROFILE_STEPS];
} gs_plan;

// Whether indices travel with the keys: they are wanted, or they keep zeros and NaNs in order.
static inline bool gs_is_indexed(gs_dtype dtype, gs_order order, bool wants_indices) {
    return wants_indices || (order.stable && dtype.kind == GS_FLOAT);
}

static inline size_t gs_key_size(gs_dtype dtype) {
    return dtype.size == 8 ? 8 : 4;
}

// The sort has at least one element to keep, and fewer than 2^32.
void gs_plan_sort(gs_plan *plan, const gs_resident_sort *sort, const gs_adapter *adapter,
                  const gs_tuning *tuning);
