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

#define vec_load(keys) (*(keys))
#define vec_store(keys, v) (*(keys) = (v))
#define vec_load_first(keys, count) ((count) ? *(keys) : KEY_MAX)
#define vec_store_first(keys, v, count) (void)((count) ? *(keys) = (v) : 0)
#define vec_greater(a, b) ((unsigned)((a) > (b)))
#define vec_count_greater(counts, a, b) ((counts) + ((a) > (b)))
#define vec_equal(a, b) ((unsigned)((a) == (b)))

static inline vec vec_min(vec a, vec b) {
    return a < b ? a : b;
}

static inline vec vec_max(vec a, vec b) {
    return a > b ? a : b;
}

// With one lane these have nothing to move.
#define vec_broadcast(value) ((vec)(value))
#define vec_compress(v, bits) (v)
#define vec_flip(v, bits) (v)
#define vec_exchange(a, b, distance) (*(a) += 0, (void)(distance))
#define vec_zip(a, b) ((void)0)

// The baseline of the build has these instructions.
#define SIMD_BEGIN
#define SIMD_END
