// Where a sample of a row is taken.
#pragma once

#include "cpu/kernels.h"

// A sample divides the row into stretches of `spacing` elements, and takes one from each. The
// position within a stretch is pseudo-random, because even steps would misjudge a periodic row.
static inline size_t gs_sampled_position(size_t number, size_t spacing) {
    const uint64_t mixed = (number + 1) * GS_GOLDEN_RATIO;
    const uint64_t random = ((mixed ^ (mixed >> 29)) * GS_GOLDEN_RATIO) >> 32;
    return (number * spacing) + (size_t)((random * gs_min(spacing, UINT32_MAX)) >> 32);
}
