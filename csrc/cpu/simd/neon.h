// NEON: what does not depend on the key width.
#pragma once

#include "cpu/simd/vector.h"

#include <arm_neon.h>

#if KEY_BITS == 32
typedef int32x4_t vec;
#else
typedef int64x2_t vec;
#endif

enum {
    LANES = 128 / KEY_BITS,
    NETWORK_VECTORS = 16,
    MERGE_VECTORS = 4,
    TILE_HEIGHT = 256,
    MAX_HEIGHT = 512,
};

static inline vec vec_load(const key *keys) {
    vec v;
    memcpy(&v, keys, sizeof v);
    return v;
}

static inline void vec_store(key *keys, vec v) {
    memcpy(keys, &v, sizeof v);
}

static inline vec vec_broadcast(key value) {
    return (vec){0} + value;
}

static inline vec vec_load_first(const key *keys, size_t count) {
    vec v = vec_broadcast(KEY_MAX);
    GS_UNROLLED
    for (size_t lane = 0; lane < LANES; lane++) {
        if (lane < count) {
            v[lane] = keys[lane];
        }
    }
    return v;
}

static inline void vec_store_first(key *keys, vec v, size_t count) {
    GS_UNROLLED
    for (size_t lane = 0; lane < LANES; lane++) {
        if (lane < count) {
            keys[lane] = v[lane];
        }
    }
}
