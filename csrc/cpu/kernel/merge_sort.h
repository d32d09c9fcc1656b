// Merge sort of one row that fits the cache.
#pragma once

#include "cpu/kernel/columns.h"
#include "cpu/kernel/merge.h"
#include "cpu/kernel/transpose.h"

enum {
    TILE = TILE_HEIGHT * LANES
};

// Reads the keys as LANES columns, sorts those, turns them into runs and merges the runs.
// `target` may be `keys`.
static void sort_tile(key *target, const key *keys, size_t length, gs_lookahead *ahead) {
    _Alignas(vec) key tile[TILE];
    _Alignas(vec) key turned[TILE];
    const size_t height = gs_ceil_div(length, LANES);
    const size_t last = (height - 1) * LANES;
    for (size_t i = 0; i < last; i += LANES) {
        vec_store(tile + i, vec_load(keys + i));
    }
    vec_store(tile + last, vec_load_first(keys + last, length - last));
    sort_lanes((columns){tile, height, LANES, ahead});

    const size_t pitch = gs_round_up(height, LANES);
    transpose(turned, pitch, tile, LANES, height, LANES);
    gs_run runs[LANES];
    for (size_t i = 0; i < LANES; i++) {
        runs[i] = (gs_run){(const char *)(turned + (i * pitch)), height - (last + i >= length)};
    }
    if (merge_runs(target, tile, runs, gs_min(length, LANES), ahead).keys != (const char *)target) {
        memcpy(target, turned, length * sizeof(key));
    }
}

// `keys` may be `target` or `spare`.
static inline void merge_sort(key *target, key *spare, const key *keys, size_t length,
                              gs_lookahead *ahead) {
    if (length <= TILE) {
        sort_tile(target, keys, length, ahead);
        return;
    }
    const size_t half = gs_round_up(length / 2, TILE);
    merge_sort(spare, target, keys, half, ahead);
    merge_sort(spare + half, target + half, keys + half, length - half, ahead);
    merge(target, spare, half, spare + half, length - half, ahead);
}
