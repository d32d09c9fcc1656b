// Selection by Floyd and Rivest's method ("Expected Time Bounds for Selection", 1975). Two keys of
// a sorted sample bracket the wanted place. One pass counts the keys up to each and keeps the few
// between them, among which the search goes on. Keys equal to either are only counted, so repeated
// keys shorten the search.
#pragma once

#include "common/elements.h"
#include "cpu/kernels.h"

// A sample takes one random position from each stretch of `spacing`.
static inline size_t gs_sampled_position(size_t number, size_t spacing) {
    const uint64_t mixed = (number + 1) * GS_GOLDEN_RATIO;
    const uint64_t random = ((mixed ^ (mixed >> 29)) * GS_GOLDEN_RATIO) >> 32;
    return (number * spacing) + (size_t)((random * gs_min(spacing, UINT32_MAX)) >> 32);
}

size_t gs_square_root(size_t number);

// The places that a bracket reaches to each side in a sample of `count`, for the key that `share`
// of all precede: so many standard `deviations` of its place there.
size_t gs_bracket_margin(size_t count, double share, size_t deviations);

gs_range gs_bracket_in(const gs_cpu_kernels *kernels, const char *sorted, size_t count,
                       double share, size_t deviations);

// Two places in sorted order, equal or adjacent.
typedef struct gs_places {
    size_t low;
    size_t high;
} gs_places;

// Finds the keys at those places, and may reorder all. `work` has room for twice as many.
gs_range gs_keys_at(const gs_cpu_kernels *kernels, char *keys, size_t count, gs_places places,
                    char *work, gs_lookahead *ahead);

// Likewise, of all the keys that were sifted, given those that were kept. False if the bracket
// missed.
bool gs_keys_in_bracket(const gs_cpu_kernels *kernels, gs_range bracket, gs_range_counts sifted,
                        char *kept, gs_places places, char *work, gs_range *found);
