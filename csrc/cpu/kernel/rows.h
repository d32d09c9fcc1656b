// Picks the way to sort each row of a block.
#pragma once

#include "cpu/kernel/merge_sort.h"
#include "cpu/kernel/tally.h"

// Whether no key of `low` exceeds its counterpart in `high`.
static bool never_greater(const key *low, const key *high, size_t count) {
    size_t i = 0;
    for (; i + LANES <= count; i += LANES) {
        if (vec_greater(vec_load(low + i), vec_load(high + i))) {
            return false;
        }
    }
    return !vec_greater(vec_load_first(low + i, count - i), vec_load_first(high + i, count - i));
}

static void sort_row(key *restrict target, key *restrict keys, size_t length) {
    if (never_greater(keys, keys + 1, length - 1)) {
        memcpy(target, keys, length * sizeof(key));
    } else if (never_greater(keys + 1, keys, length - 1)) {
        for (size_t i = 0; i < length; i++) {
            target[i] = keys[length - 1 - i];
        }
    } else if (!sort_by_tally(target, keys, length)) {
        merge_sort(target, keys, keys, length);
    }
}

// At most LANES rows, one to a lane.
static void sort_short_rows(key *target, const key *keys, size_t count, size_t length) {
    _Alignas(vec) key tile[TILE];
    transpose_pitched(tile, LANES, keys, length, count, length);
    sort_lanes((columns){tile, length, LANES});
    transpose_pitched(target, length, tile, LANES, length, count);
}

static void sort_rows(void *target, void *keys, size_t rows, size_t length) {
    size_t row = 0;
    while (row < rows) {
        key *to = (key *)target + (row * length);
        key *from = (key *)keys + (row * length);
        // Idle lanes cost as much as busy ones, which matters less the shorter the rows are.
        const size_t together = gs_min(rows - row, LANES);
        if (length <= TILE_HEIGHT && length * LANES <= together * together * TILE_HEIGHT) {
            sort_short_rows(to, from, together, length);
            row += together;
        } else {
            sort_row(to, from, length);
            row++;
        }
    }
}
