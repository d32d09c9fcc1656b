// Decides which kernels a sort runs, and their shapes. It touches no device.
//
//     [transpose]  tile  (partition merge | rank)...  [transpose]
//
// Each stage reads what the one before wrote.
#pragma once

#include "vulkan/algorithms/algorithms.h"
#include "vulkan/algorithms/constants.h"

// The buffers of a plan. Stages write to the even and the odd pair in turn, and the last to the
// outputs.
typedef enum gs_role {
    GS_INPUT,
    GS_VALUES,
    GS_INDICES,
    GS_EVEN_KEYS,
    GS_EVEN_INDICES,
    GS_ODD_KEYS,
    GS_ODD_INDICES,
    GS_SPLITS,
    GS_ROLES,
} gs_role;

typedef struct gs_step {
    gs_dispatch dispatch;
    size_t bytes; // Read and written, counting each element once.
    bool writes_output;
    union {
        gs_tile_constants tile;
        gs_partition_constants partition;
        gs_merge_constants merge;
        gs_rank_constants rank;
        gs_transpose_constants transpose;
    } constants;
} gs_step;

// A place among a step's constants that awaits a buffer's address.
typedef struct gs_binding {
    uint64_t *address;
    gs_role role;
} gs_binding;

// It points into itself, so it must not be moved.
typedef struct gs_kernel_plan {
    size_t bytes[GS_ROLES];   // The most that a step writes to each buffer, in whole 16s.
    bool read_last[GS_ROLES]; // Whether a step that writes an output is given the buffer.
    size_t step_count;
    size_t binding_count;
    gs_step steps[GS_MAX_STEPS];
    gs_binding bindings[GS_MAX_STEPS * GS_ROLES];
} gs_kernel_plan;

// Whether indices travel with the keys: they are wanted, or they keep zeros and NaNs in order.
static inline bool gs_is_indexed(gs_dtype dtype, gs_order order, bool wants_indices) {
    return wants_indices || (order.stable && dtype.kind == GS_FLOAT);
}

static inline size_t gs_key_size(gs_dtype dtype) {
    return dtype.size == 8 ? 8 : 4;
}

// The sort has at least one element to keep, and fewer than 2^32.
void gs_plan_sort(gs_kernel_plan *plan, const gs_gpu *gpu, const gs_request *sort);
