// Any processor: vectors of one lane.
#pragma once

#include "cpu/simd/vector.h"

typedef key vec;

enum {
    LANES = 1,
    NETWORK_VECTORS = 8,
    MERGE_VECTORS = 2,
    TILE_HEIGHT = 32,
    MAX_HEIGHT = 32,
};

static inline vec vec_load(const key *keys) {
    return *keys;
}

static inline void vec_store(key *keys, vec v) {
    *keys = v;
}

static inline vec vec_load_first(const key *keys, size_t count) {
    return count ? *keys : KEY_MAX;
}

static inline void vec_store_first(key *keys, vec v, size_t count) {
    if (count) {
        *keys = v;
    }
}

static inline vec vec_min(vec a, vec b) {
    return a < b ? a : b;
}

static inline vec vec_max(vec a, vec b) {
    return a > b ? a : b;
}

static inline unsigned vec_greater(vec a, vec b) {
    return a > b;
}

static inline unsigned vec_equal(vec a, vec b) {
    return a == b;
}

// With one lane these have nothing to move.
#define vec_broadcast(value) ((vec)(value))
#define vec_compress(v, bits) (v)
#define vec_flip(v, bits) (v)
#define vec_exchange(a, b, distance) (*(a) += 0, (void)(distance))
#define vec_zip(a, b) ((void)0)

#include "cpu/kernel/table.h"
