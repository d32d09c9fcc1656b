// AVX2 for keys of 16 bits.
#pragma once

#include "cpu/simd/vector.h"

#include <immintrin.h>

typedef __m256i vec;

enum {
    LANES = 16
};

#define SIMD_BEGIN GS_BEGIN_TARGET("avx2")
#define SIMD_END GS_END_TARGET

SIMD_BEGIN

static inline vec vec_load(const key *keys) {
    return _mm256_loadu_si256((const vec *)keys);
}

static inline void vec_store(key *keys, vec v) {
    _mm256_storeu_si256((vec *)keys, v);
}

static inline vec vec_broadcast(key value) {
    return _mm256_set1_epi16(value);
}

static inline vec vec_min(vec a, vec b) {
    return _mm256_min_epi16(a, b);
}

static inline vec vec_max(vec a, vec b) {
    return _mm256_max_epi16(a, b);
}

static inline vec vec_if_greater(vec a, vec b, vec yes, vec no) {
    return _mm256_blendv_epi8(no, yes, _mm256_cmpgt_epi16(a, b));
}

SIMD_END
