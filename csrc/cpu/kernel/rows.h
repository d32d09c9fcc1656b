// Picks the way to sort each row of a block.
#pragma once

#include "cpu/kernel/repeats.h"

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

static bool is_sorted(const void *keys, size_t count) {
    return never_greater(keys, (const key *)keys + 1, count - 1);
}

static void reverse(key *keys, size_t length) {
    for (size_t i = 0; i < length / 2; i++) {
        const key first = keys[i];
        keys[i] = keys[length - 1 - i];
        keys[length - 1 - i] = first;
    }
}

static void sort_row(key *keys, key *spare, size_t length, gs_lookahead *ahead) {
    if (is_sorted(keys, length)) {
        return;
    }
    if (never_greater(keys + 1, keys, length - 1)) {
        reverse(keys, length);
    } else {
        sort_unordered(keys, spare, length, ahead);
    }
}

// At most LANES rows, one to a lane.
static void sort_short_rows(key *keys, size_t count, size_t length, gs_lookahead *ahead) {
    _Alignas(vec) key tile[MAX_HEIGHT * LANES];
    const vec spilled_on = vec_load(keys + (count * length));
    transpose(tile, LANES, keys, length, count, length);
    sort_key_columns(tile, length, LANES, ahead);
    transpose(keys, length, tile, LANES, length, count);
    vec_store(keys + (count * length), spilled_on);
}

// Idle lanes cost as much as busy ones, which matters less the shorter the rows are.
static bool suits_lanes(size_t rows, size_t length) {
    return length <= MAX_HEIGHT && (rows == LANES || length <= ((rows * rows) + 1) * FIRST_RUN);
}

static void sort_rows(void *keys, void *spare, size_t rows, size_t length, gs_lookahead *ahead) {
    size_t row = 0;
    while (row < rows && length > 1) {
        key *next = (key *)keys + (row * length);
        const size_t together = gs_min(rows - row, LANES);
        if (suits_lanes(together, length)) {
            sort_short_rows(next, together, length, ahead);
            row += together;
        } else {
            sort_row(next, spare, length, ahead);
            row++;
        }
    }
}
