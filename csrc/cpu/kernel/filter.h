// Counts keys against bounds, and keeps those between two. The compiler vectorizes the counting.
#pragma once

#include "cpu/kernel/lanes.h"

enum {
    FILTERED_AT_ONCE = 1024 // Keys, which then stay in the first-level cache.
};

static size_t count_above(const void *keys, size_t count, int64_t bound) {
    key_bits above = 0;
    for (size_t i = 0; i < count; i++) {
        above += ((const key *)keys)[i] > (key)bound;
    }
    return above;
}

static inline void count_around(gs_range_counts *counts, const key *keys, size_t count, key low,
                                key high) {
    key_bits below = 0;
    key_bits above_low = 0;
    key_bits above_high = 0;
    for (size_t i = 0; i < count; i++) {
        below += low > keys[i];
        above_low += keys[i] > low;
        above_high += keys[i] > high;
    }
    counts->below += below;
    counts->up_to_low += count - above_low;
    counts->up_to_high += count - above_high;
}

GS_SPECIALIZED key *keep_inside(key *kept, const key *keys, vec low, vec high, unsigned lanes) {
    const vec v = vec_load(keys);
    const unsigned inside = vec_greater(v, low) & vec_greater(high, v) & lanes;
    vec_store(kept, vec_compress(v, inside));
    return kept + count_lanes(inside);
}

static gs_range_counts filter_range(void *kept, const void *keys, size_t count, gs_range range,
                                    gs_lookahead *ahead) {
    const vec low = vec_broadcast((key)range.low);
    const vec high = vec_broadcast((key)range.high);
    gs_range_counts counts = {0};
    key *end = kept;
    for (size_t start = 0; start < count; start += FILTERED_AT_ONCE) {
        const key *next = (const key *)keys + start;
        size_t left = gs_min(count - start, FILTERED_AT_ONCE);
        count_around(&counts, next, left, (key)range.low, (key)range.high);
        for (; left >= MASK_KEYS; left -= MASK_KEYS) {
            GS_UNROLLED_BY(8)
            for (size_t i = 0; i < MASK_KEYS; i += LANES, next += LANES) {
                end = keep_inside(end, next, low, high, ~0U);
            }
            for (size_t i = 0; i < sizeof(key); i += 4) {
                gs_look_ahead(ahead);
            }
        }
        for (size_t i = 0; i < left; i += LANES) {
            end = keep_inside(end, next + i, low, high, (unsigned)mask_of_first(left - i));
        }
    }
    counts.inside = (size_t)(end - (key *)kept);
    return counts;
}
