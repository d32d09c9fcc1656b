// The entry points of the sort's kernels: sorting the rows of a block, and merging a slice of many
// runs.
#pragma once

#include "cpu/kernel/order.h"
#include "cpu/kernel/sort_keys.h"

// Sorts at most LANES rows, one to a lane. Transposing them back may overwrite a vector's worth of
// the keys that follow, so those are saved and restored.
static void sort_short_rows(key *keys, size_t count, size_t length, gs_lookahead *ahead) {
    _Alignas(vec) key tile[MAX_HEIGHT * LANES];
    const vec after_rows = vec_load(keys + (count * length));
    transpose(tile, LANES, keys, (ptrdiff_t)length, count, length, false);
    sort_key_columns(tile, length, LANES, ahead);
    transpose(keys, (ptrdiff_t)length, tile, LANES, length, count, false);
    vec_store(keys + (count * length), after_rows);
}

// Whether to sort rows one to a lane. Idle lanes cost as much as busy ones, so most must be busy,
// unless the rows are so short that a tile, of at least two vectors, would be emptier still.
static bool suits_lanes(size_t rows, size_t length) {
    return length <= MAX_HEIGHT && (4 * rows > 3 * LANES || length <= 2 * rows);
}

static void sort_rows(void *keys, void *spare, size_t rows, size_t length, gs_lookahead *ahead) {
    if (rows * length == 0 || find_descent(keys, 0, rows * length, length) == rows * length) {
        return;
    }
    for (size_t row = 0; row < rows;) {
        key *next = (key *)keys + (row * length);
        const size_t together = gs_min(rows - row, LANES);
        if (suits_lanes(together, length)) {
            sort_short_rows(next, together, length, ahead);
            row += together;
            continue;
        }
        if (find_ascent(next, length) == length) {
            reverse(next, length);
        } else {
            sort_keys(next, spare, length, ahead);
        }
        row++;
    }
}

// In nearly sorted input, one run often supplies most of a slice. The other runs are then merged
// first, so that the long one passes through a single merge.
static gs_run merge_slice(void *target, void *spare, gs_run *runs, size_t count,
                          gs_lookahead *ahead) {
    gs_run *longest = runs;
    size_t length = 0;
    for (gs_run *run = runs; run < runs + count; run++) {
        longest = run->length > longest->length ? run : longest;
        length += run->length;
    }
    const gs_run last = *longest;
    if (count == 1 || last.length <= length / 2) {
        return merge_key_runs(target, spare, runs, count, ahead);
    }
    *longest = runs[count - 1];
    // NOLINTNEXTLINE(readability-suspicious-call-argument): each level trades the buffers.
    const gs_run rest = merge_key_runs(spare, target, runs, count - 1, ahead);
    merge(target, (const key *)rest.keys, rest.length, (const key *)last.keys, last.length, ahead);
    return (gs_run){target, length};
}
