// Sorts a few thousand keys by one bitonic network, which makes the runs that merging starts from.
//
// The keys stand in LANES columns, and the sorted order goes down one column after another. So most
// stages compare positions within a column, which needs no shuffle. Only the first stages of the
// last few merges compare different lanes.
#pragma once

#include "cpu/kernel/columns.h"
#include "cpu/kernel/transpose.h"

enum {
    TILE = TILE_HEIGHT * LANES
};

// The stages of a merge that compare different lanes, where the merge joins columns `distance`
// apart. `a` is as far from the top of the columns as `b` is from the bottom, because a bitonic
// merge starts with a mirrored stage. Each exchange brings the next pairs to compare into the same
// lane of `a` and `b`.
GS_SPECIALIZED void merge_across_lanes(vec *a, vec *b, size_t distance) {
    *b = vec_flip(*b, LANES - distance);
    order(a, b);
    GS_UNROLLED
    for (size_t stage = 1; stage <= log2_of(LANES); stage++) {
        if ((size_t)LANES >> stage > distance) {
            vec_exchange(a, b, LANES >> stage);
            order(a, b);
        }
    }
    vec_exchange(a, b, distance);
}

// Merges columns that are `distance` apart. The first pass keeps `count` pairs of vectors in
// registers, so it also does the first stages within the columns.
GS_SPECIALIZED void merge_columns(columns c, size_t distance, size_t count) {
    const size_t spacing = c.height / count;
    for (size_t i = 0; i < spacing / 2; i++) {
        key *upper = c.keys + (i * LANES);
        key *lower = c.keys + ((spacing - 1 - i) * LANES);
        vec a[NETWORK_VECTORS / 2];
        vec b[NETWORK_VECTORS / 2];
        GS_UNROLLED
        for (size_t j = 0; j < count; j++) {
            a[j] = vec_load(upper + (j * spacing * LANES));
            b[count - 1 - j] = vec_load(lower + ((count - 1 - j) * spacing * LANES));
            merge_across_lanes(&a[j], &b[count - 1 - j], distance);
        }
        sort_bitonic_columns(a, count, count);
        sort_bitonic_columns(b, count, count);
        GS_UNROLLED
        for (size_t j = 0; j < count; j++) {
            vec_store(upper + (j * spacing * LANES), a[j]);
            vec_store(lower + (j * spacing * LANES), b[j]);
        }
        gs_look_ahead(c.ahead);
    }
    finish_merge(c, log2_of(spacing));
}

// Writes the columns one after another, up to `length` keys. If a column is shorter than a vector,
// its store runs into the next column's place, which is written afterwards.
static void write_columns(key *target, size_t length, columns c) {
    for (size_t position = 0; position < c.height; position += LANES) {
        vec v[LANES];
        GS_UNROLLED
        for (size_t i = 0; i < LANES; i++) {
            v[i] = vec_load(c.keys + ((position + i) * LANES));
        }
        transpose_vectors(v);
        GS_UNROLLED
        for (size_t i = 0; i < LANES; i++) {
            const size_t place = (i * c.height) + position;
            if (place + LANES <= length) {
                vec_store(target + place, v[i]);
            } else if (place < length) {
                vec_store_first(target + place, v[i], length - place);
            }
        }
    }
}

// Pads the keys to a power of two, at most TILE. `target` may be `keys`.
static void sort_tile(key *target, const key *keys, size_t length, gs_lookahead *ahead) {
    _Alignas(vec) key tile[TILE];
    const columns c = {tile, (size_t)2 << gs_bit_width((length - 1) / LANES / 2), ahead};
    size_t i = 0;
    for (; i + LANES <= length; i += LANES) {
        vec_store(tile + i, vec_load(keys + i));
    }
    for (size_t left = length - i; i < c.height * LANES; i += LANES, left = 0) {
        vec_store(tile + i, vec_load_first(keys + length - left, left));
    }
    sort_lanes(c);
    GS_UNROLLED
    for (size_t level = 1; level <= log2_of(LANES); level++) {
        if (c.height >= NETWORK_VECTORS) {
            merge_columns(c, LANES >> level, NETWORK_VECTORS / 2);
        } else {
            merge_columns(c, LANES >> level, 1);
        }
    }
    write_columns(target, length, c);
}
