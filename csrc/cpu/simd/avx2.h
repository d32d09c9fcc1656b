// AVX2: what does not depend on the key width.
#pragma once

#include "cpu/simd/set_bits.h"
#include "cpu/simd/vector.h"

#include <immintrin.h>

#define FEATURES "avx2,bmi,bmi2,popcnt"
#define HAS_VEC_DEAL

typedef __m256i vec;

enum {
    LANES = 256 / KEY_BITS,
    NETWORK_VECTORS = 8,
    MERGE_VECTORS = 4,
    TILE_HEIGHT = 512,
    MAX_HEIGHT = 768,
};

GS_BEGIN_TARGET(FEATURES)

static inline vec vec_load(const key *keys) {
    return _mm256_loadu_si256((const vec *)keys);
}

static inline void vec_store(key *keys, vec v) {
    _mm256_storeu_si256((vec *)keys, v);
}

static inline vec first_lanes(size_t count) {
    const vec halves = _mm256_set1_epi32((int)(count * (KEY_BITS / 32)));
    return _mm256_cmpgt_epi32(halves, _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7));
}

static inline vec vec_broadcast(key value) {
    return KEY_BITS == 32 ? _mm256_set1_epi32((int)value) : _mm256_set1_epi64x(value);
}

static inline vec vec_load_first(const key *keys, size_t count) {
    const vec mask = first_lanes(count);
    return _mm256_maskload_epi32((const int *)keys, mask) | (~mask & vec_broadcast(KEY_MAX));
}

static inline void vec_store_first(key *keys, vec v, size_t count) {
    _mm256_maskstore_epi32((int *)keys, first_lanes(count), v);
}

static inline vec vec_reverse(vec v) {
    return KEY_BITS == 32
               ? _mm256_permutevar8x32_epi32(v, _mm256_setr_epi32(7, 6, 5, 4, 3, 2, 1, 0))
               : _mm256_permute4x64_epi64(v, _MM_SHUFFLE(0, 1, 2, 3));
}

static inline vec vec_compress(vec v, unsigned bits) {
    if (KEY_BITS == 64) {
        const vec lanes = _mm256_cvtepu8_epi64(_mm_cvtsi32_si128((int)set_bits[bits]));
        const vec halves = (lanes << 1) | (lanes << 33) | _mm256_set1_epi64x(INT64_C(1) << 32);
        return _mm256_permutevar8x32_epi32(v, halves);
    }
    const uint64_t upper = set_bits[bits >> 4] + 0x04040404;
    const uint64_t lanes = set_bits[bits & 15] | (upper << (8 * GS_POPCOUNT(bits & 15)));
    return _mm256_permutevar8x32_epi32(v, _mm256_cvtepu8_epi32(_mm_cvtsi64_si128((int64_t)lanes)));
}

// Shuffles that stay within the 128-bit halves are cheap, so only the first deal crosses them.
static inline void vec_deal(vec *a, vec *b, size_t distance) {
    const vec x = *a;
    const vec y = *b;
    if (distance == LANES / 2) {
        *a = _mm256_inserti128_si256(x, _mm256_castsi256_si128(y), 1);
        *b = _mm256_permute2x128_si256(x, y, 0x31);
    } else {
        *a = KEY_BITS == 32 ? _mm256_unpacklo_epi32(x, y) : _mm256_unpacklo_epi64(x, y);
        *b = KEY_BITS == 32 ? _mm256_unpackhi_epi32(x, y) : _mm256_unpackhi_epi64(x, y);
    }
}

static inline void vec_zip(vec *a, vec *b) {
    vec_deal(a, b, 1);
    vec_deal(a, b, LANES / 2);
}

GS_END_TARGET
