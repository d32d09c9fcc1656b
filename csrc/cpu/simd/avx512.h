// AVX-512.
#pragma once

#include "cpu/simd/vector.h"

#include <immintrin.h>

typedef __m512i vec;

enum {
    LANES = 512 / KEY_BITS,
    NETWORK_VECTORS = 16,
    MERGE_VECTORS = 4,
    TILE_HEIGHT = 128,
    MAX_HEIGHT = 640,
};

#define SIMD_BEGIN GS_BEGIN_TARGET("avx512f,avx512bw,avx512dq,avx512vl,bmi,bmi2,lzcnt,popcnt")
#define SIMD_END GS_END_TARGET

SIMD_BEGIN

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

static inline vec vec_compress(vec v, unsigned bits) {
    return KEY_BITS == 32 ? _mm512_mask_compress_epi32(v, (__mmask16)bits, v)
                          : _mm512_mask_compress_epi64(v, (__mmask8)bits, v);
}

static inline vec vec_flip(vec v, size_t bits) {
    const vec halves = _mm512_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
    return _mm512_permutexvar_epi32(halves ^ _mm512_set1_epi32((int)bits * (KEY_BITS / 32)), v);
}

static inline void vec_exchange(vec *a, vec *b, size_t distance) {
    const vec x = *a;
    const vec y = *b;
    if (distance * KEY_BITS == 256) {
        *a = _mm512_shuffle_i64x2(x, y, _MM_SHUFFLE(1, 0, 1, 0));
        *b = _mm512_shuffle_i64x2(x, y, _MM_SHUFFLE(3, 2, 3, 2));
    } else if (distance * KEY_BITS == 128) {
        *a = _mm512_permutex2var_epi64(x, _mm512_setr_epi64(0, 1, 8, 9, 4, 5, 12, 13), y);
        *b = _mm512_permutex2var_epi64(x, _mm512_setr_epi64(2, 3, 10, 11, 6, 7, 14, 15), y);
    } else if (distance * KEY_BITS == 64) {
        *a = _mm512_unpacklo_epi64(x, y);
        *b = _mm512_unpackhi_epi64(x, y);
    } else {
        *a = _mm512_mask_shuffle_epi32(x, 0xAAAA, y, _MM_PERM_CDAB);
        *b = _mm512_mask_shuffle_epi32(y, 0x5555, x, _MM_PERM_CDAB);
    }
}

static inline void vec_zip(vec *a, vec *b) {
    const vec low = KEY_BITS == 32
                        ? _mm512_setr_epi32(0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23)
                        : _mm512_setr_epi32(0, 1, 16, 17, 2, 3, 18, 19, 4, 5, 20, 21, 6, 7, 22, 23);
    const vec x = *a;
    *a = _mm512_permutex2var_epi32(x, low, *b);
    *b = _mm512_permutex2var_epi32(x, low | _mm512_set1_epi32(8), *b);
}

static inline vec vec_min(vec a, vec b) {
    return KEY_BITS == 32 ? _mm512_min_epi32(a, b) : _mm512_min_epi64(a, b);
}

// Intel cores run minimum and maximum on one port, and this three-way xor on two.
static inline vec vec_max(vec a, vec b) {
    return _mm512_ternarylogic_epi32(a, b, vec_min(a, b), 0x96);
}

static inline unsigned vec_greater(vec a, vec b) {
    return KEY_BITS == 32 ? _mm512_cmpgt_epi32_mask(a, b) : _mm512_cmpgt_epi64_mask(a, b);
}

static inline vec vec_count_greater(vec counts, vec a, vec b) {
    const vec one = vec_broadcast(1);
    return KEY_BITS == 32 ? _mm512_mask_add_epi32(counts, (__mmask16)vec_greater(a, b), counts, one)
                          : _mm512_mask_add_epi64(counts, (__mmask8)vec_greater(a, b), counts, one);
}

static inline unsigned vec_equal(vec a, vec b) {
    return KEY_BITS == 32 ? _mm512_cmpeq_epi32_mask(a, b) : _mm512_cmpeq_epi64_mask(a, b);
}

static inline vec vec_add(vec a, vec b) {
    return KEY_BITS == 32 ? _mm512_add_epi32(a, b) : _mm512_add_epi64(a, b);
}

static inline vec vec_subtract(vec a, vec b) {
    return KEY_BITS == 32 ? _mm512_sub_epi32(a, b) : _mm512_sub_epi64(a, b);
}

static inline vec vec_if_greater(vec a, vec b, vec yes, vec no) {
    return KEY_BITS == 32 ? _mm512_mask_mov_epi32(no, _mm512_cmpgt_epi32_mask(a, b), yes)
                          : _mm512_mask_mov_epi64(no, _mm512_cmpgt_epi64_mask(a, b), yes);
}

static inline vec vec_signs(vec v) {
    return _mm512_srai_epi32(v, 31);
}

static inline vec vec_shift_right(vec v, vec distances) {
    return _mm512_srlv_epi32(v, distances);
}

// By a table of nibbles, since Skylake has no instruction that counts bits in vectors.
static inline vec vec_byte_popcounts(vec v) {
    const vec table =
        _mm512_broadcast_i32x4(_mm_setr_epi8(0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4));
    const vec nibble = _mm512_set1_epi8(0x0F);
    return _mm512_add_epi8(_mm512_shuffle_epi8(table, v & nibble),
                           _mm512_shuffle_epi8(table, _mm512_srli_epi32(v, 4) & nibble));
}

static inline vec vec_sum_bytes(vec v) {
    return _mm512_madd_epi16(_mm512_maddubs_epi16(v, _mm512_set1_epi8(1)), _mm512_set1_epi16(1));
}

SIMD_END
