// Copies within CUDA, between dense memory and an array of any strides.
#pragma once

#include "vulkan/driver/context.h"

// The kernel's one argument, whose offsets its text spells out.
typedef struct gs_cuda_copy {
    uint64_t dense;
    uint64_t strided;
    uint64_t count;
    uint32_t element_size;
    uint32_t writes_strided;
    struct gs_cuda_axis {
        uint64_t length;
        int64_t stride;
    } axes[GS_MAX_DIMS]; // The innermost first.
} gs_cuda_copy;

// Queues the copy on the state's stream, and compiles its kernel if this is the first to need it.
gs_status gs_cuda_start_copy(gs_cuda_state *cuda, uint64_t dense, const gs_array *array,
                             bool writes_array);
