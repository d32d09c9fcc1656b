// AVX-512 for keys of 16 bits.
#pragma once

#include "cpu/simd/vector.h"

#include <immintrin.h>

typedef __m512i vec;

enum {
    LANES = 32
};

#define SIMD_BEGIN GS_BEGIN_TARGET("avx512f,avx512bw")
#define SIMD_END GS_END_TARGET

SIMD_BEGIN

static inline vec vec_load(const key *keys) {
    return _mm512_loadu_si512(keys);
}

static inline void vec_store(key *keys, vec v) {
    _mm512_storeu_si512(keys, v);
}

static inline vec vec_broadcast(key value) {
    return _mm512_set1_epi16(value);
}

static inline vec vec_min(vec a, vec b) {
    return _mm512_min_epi16(a, b);
}

static inline vec vec_max(vec a, vec b) {
    return _mm512_ternarylogic_epi32(a, b, vec_min(a, b), 0x96); // As in avx512.h.
}

static inline vec vec_if_greater(vec a, vec b, vec yes, vec no) {
    return _mm512_mask_mov_epi16(no, _mm512_cmpgt_epi16_mask(a, b), yes);
}

SIMD_END
