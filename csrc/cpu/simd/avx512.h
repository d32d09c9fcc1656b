// AVX-512: what does not depend on the key width.
#pragma once

#include "cpu/simd/vector.h"

#include <immintrin.h>

#define FEATURES "avx512f,avx512bw,avx512dq,avx512vl,bmi,bmi2,popcnt"

typedef __m512i vec;

enum {
    LANES = 512 / KEY_BITS,
    NETWORK_VECTORS = 16,
    MERGE_VECTORS = 2,
    TILE_HEIGHT = 256,
    MAX_HEIGHT = 640,
};

BEGIN_TARGET(FEATURES)

static inline vec vec_load(const key *keys) {
    return _mm512_loadu_si512(keys);
}

static inline void vec_store(key *keys, vec v) {
    _mm512_storeu_si512(keys, v);
}

static inline __mmask16 first_lanes(size_t count) {
    return (__mmask16)((1U << (count * (KEY_BITS / 32))) - 1);
}

static inline vec vec_broadcast(key value) {
    return KEY_BITS == 32 ? _mm512_set1_epi32((int)value) : _mm512_set1_epi64(value);
}

static inline vec vec_load_first(const key *keys, size_t count) {
    return _mm512_mask_loadu_epi32(vec_broadcast(KEY_MAX), first_lanes(count), keys);
}

static inline void vec_store_first(key *keys, vec v, size_t count) {
    _mm512_mask_storeu_epi32(keys, first_lanes(count), v);
}

// Intel cores run minimum and maximum on one port, and this three-way xor on two.
static inline vec other_than(vec one, vec a, vec b) {
    return _mm512_ternarylogic_epi32(a, b, one, 0x96);
}

END_TARGET
