// Merge sort of one row that fits the cache.
#pragma once

#include "cpu/kernel/merge.h"
#include "cpu/kernel/tile.h"

// `keys` may be `target` or `spare`.
static inline void merge_sort(key *target, key *spare, const key *keys, size_t length,
                              gs_lookahead *ahead) {
    const size_t padded = (size_t)1 << gs_bit_width(length - 1);
    // Two smaller tiles and a merge cost less than a tile that is a quarter empty.
    if (padded <= TILE && (padded <= FIRST_RUN * LANES || 4 * length > 3 * padded)) {
        sort_tile(target, keys, length, ahead);
        return;
    }
    const size_t half = padded <= TILE ? padded / 2 : gs_round_up(length / 2, TILE);
    merge_sort(spare, target, keys, half, ahead);
    merge_sort(spare + half, target + half, keys + half, length - half, ahead);
    merge(target, spare, half, spare + half, length - half, ahead);
}
