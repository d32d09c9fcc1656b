// Selection among keys by Floyd and Rivest's method ("Expected Time Bounds for Selection", 1975).
//
// Two keys of a sorted sample bracket the wanted rank. One pass counts the keys up to each of the
// two and keeps the few between them, among which the search goes on. Keys equal to either end are
// only counted, so repeated keys shorten the search.
#pragma once

#include "common/elements.h"
#include "cpu/kernels.h"

// Two positions in sorted order, counted from 0. They are equal or adjacent.
typedef struct gs_rank_pair {
    size_t low;
    size_t high;
} gs_rank_pair;

// A power of two near count^(2/3) / 2, which balances sorting the sample against searching the
// bracket. `count` is at least 2.
static inline size_t gs_sample_size_for(size_t count) {
    return (size_t)1 << ((2 * gs_bit_width(count) / 3) - 1);
}

// The key that `fraction` of a row precede has a binomially distributed rank in a sample of
// `count`. This is how far a bracket must reach to each side to cover so many standard
// `deviations`.
size_t gs_bracket_margin(size_t count, double fraction, size_t deviations);

gs_range gs_bracket_in(const gs_cpu_kernels *kernels, const char *sorted_sample, size_t count,
                       double fraction, size_t deviations);

// For tests that force a miss: a bracket that holds no key but the least possible one.
static inline gs_range gs_misplaced_bracket(const gs_cpu_kernels *kernels) {
    const int64_t least = gs_full_range(kernels->key_size).low;
    return (gs_range){least, least};
}

// Returns the keys at two ranks, and may reorder `keys`. `scratch` has room for twice as many.
gs_range gs_keys_at(const gs_cpu_kernels *kernels, char *keys, size_t count, gs_rank_pair ranks,
                    char *scratch, gs_lookahead *ahead);

// The same for keys that have been filtered through a bracket, given their `counts` and the keys
// that were `kept`. Returns false if the bracket missed either rank.
bool gs_keys_in_bracket(const gs_cpu_kernels *kernels, gs_range bracket, gs_range_counts counts,
                        char *kept, gs_rank_pair ranks, char *scratch, gs_range *found);
