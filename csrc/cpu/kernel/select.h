// Finds the few keys that could be among the smallest.
#pragma once

#include "cpu/kernel/sorting.h"

// Deals the keys into groups. The `keep` smallest of the groups' minima are `keep` different keys,
// and with twice as many groups, about 1.4 * `keep` random keys are as small.
static int64_t find_bound(const void *keys, size_t count, size_t keep, void *spare) {
    const size_t groups = gs_round_up(2 * keep, LANES);
    const key *values = keys;
    key *minima = spare;
    for (size_t group = 0; group < groups; group += LANES) {
        vec least = vec_load(values + group);
        for (size_t i = group + groups; i + LANES <= count; i += groups) {
            least = vec_min(least, vec_load(values + i));
        }
        vec_store(minima + group, least);
    }
    sort_keys(minima, minima + groups, groups, &(gs_lookahead){0});
    return minima[keep - 1];
}

static size_t select_keys(uint64_t *indices, const void *keys, size_t count, int64_t bound,
                          size_t first_index) {
    const vec limit = vec_broadcast((key)bound);
    size_t found = 0;
    // A word of comparisons at a time leaves few branches to mispredict.
    for (size_t start = 0; start < count; start += 64) {
        const size_t length = gs_min(count - start, 64);
        uint64_t above = length == 64 ? 0 : UINT64_MAX << length;
        GS_UNROLLED
        for (size_t i = 0; i < 64; i += LANES) {
            if (i < length) {
                above |= (uint64_t)vec_greater(vec_load((const key *)keys + start + i), limit) << i;
            }
        }
        for (uint64_t passed = ~above; passed; passed &= passed - 1) {
            indices[found++] = first_index + start + (size_t)GS_TRAILING_ZEROS(passed);
        }
    }
    return found;
}
