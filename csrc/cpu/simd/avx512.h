// AVX-512: what does not depend on the key width.
#pragma once

#include "cpu/simd/vector.h"

#include <immintrin.h>

#define FEATURES "avx512f,avx512bw,avx512dq,avx512vl,bmi,bmi2,popcnt"
#define HAS_VEC_DEAL
#define HAS_VEC_BLEND

typedef __m512i vec;

enum {
    LANES = 512 / KEY_BITS,
    NETWORK_VECTORS = 16,
    MERGE_VECTORS = KEY_BITS == 32 ? 2 : 4,
    TILE_HEIGHT = 256,
    MAX_HEIGHT = 640,
};

GS_BEGIN_TARGET(FEATURES)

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

static inline vec vec_blend(vec a, vec b, unsigned take_b) {
    return KEY_BITS == 32 ? _mm512_mask_blend_epi32((__mmask16)take_b, a, b)
                          : _mm512_mask_blend_epi64((__mmask8)take_b, a, b);
}

static inline vec vec_compress(vec v, unsigned bits) {
    return KEY_BITS == 32 ? _mm512_mask_compress_epi32(v, (__mmask16)bits, v)
                          : _mm512_mask_compress_epi64(v, (__mmask8)bits, v);
}

// Moves 256-bit halves, then 128-bit quarters, then keys within the quarters: fixed shuffles are
// quicker than a zip, and overwrite no operand.
static inline void vec_deal(vec *a, vec *b, size_t distance) {
    const vec x = *a;
    const vec y = *b;
    if (distance == LANES / 2) {
        *a = _mm512_shuffle_i64x2(x, y, _MM_SHUFFLE(1, 0, 1, 0));
        *b = _mm512_shuffle_i64x2(x, y, _MM_SHUFFLE(3, 2, 3, 2));
    } else if (distance == LANES / 4) {
        *a = _mm512_permutex2var_epi64(x, _mm512_setr_epi64(0, 1, 8, 9, 4, 5, 12, 13), y);
        *b = _mm512_permutex2var_epi64(x, _mm512_setr_epi64(2, 3, 10, 11, 6, 7, 14, 15), y);
    } else {
        *a = KEY_BITS == 32 ? _mm512_unpacklo_epi32(x, y) : _mm512_unpacklo_epi64(x, y);
        *b = KEY_BITS == 32 ? _mm512_unpackhi_epi32(x, y) : _mm512_unpackhi_epi64(x, y);
    }
}

// Intel cores run minimum and maximum on one port, and this three-way xor on two.
static inline vec other_than(vec one, vec a, vec b) {
    return _mm512_ternarylogic_epi32(a, b, one, 0x96);
}

GS_END_TARGET
