// AVX2. With AS_DOUBLES, keys of 64 bits are ordered as the doubles that they hold.
#pragma once

#include "cpu/simd/set_bits.h"
#include "cpu/simd/vector.h"

#include <immintrin.h>

typedef __m256i vec;

enum {
    LANES = 256 / KEY_BITS,
    NETWORK_VECTORS = 8,
    MERGE_VECTORS = 4,
    TILE_HEIGHT = 256,
    MAX_HEIGHT = 768,
};

#define SIMD_BEGIN GS_BEGIN_TARGET("avx2,bmi,bmi2,lzcnt,popcnt")
#define SIMD_END GS_END_TARGET

SIMD_BEGIN

static inline vec vec_load(const key *keys) {
    return _mm256_loadu_si256((const vec *)keys);
}

static inline void vec_store(key *keys, vec v) {
    _mm256_storeu_si256((vec *)keys, v);
}

static inline vec lane_numbers(void) {
    return _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7);
}

static inline vec first_lanes(size_t count) {
    return _mm256_cmpgt_epi32(_mm256_set1_epi32((int)(count * (KEY_BITS / 32))), lane_numbers());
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

static inline vec vec_flip(vec v, size_t bits) {
    if (bits == LANES / 2) {
        return _mm256_permute2x128_si256(v, v, 1);
    }
    return KEY_BITS == 32
               ? _mm256_permutevar8x32_epi32(v, lane_numbers() ^ vec_broadcast((key)bits))
               : _mm256_permute4x64_epi64(v, _MM_SHUFFLE(0, 1, 2, 3));
}

static inline vec vec_compress(vec v, unsigned bits) {
    const __m128i bytes = _mm_loadl_epi64((const __m128i *)&set_bits[bits]);
    if (KEY_BITS == 32) {
        return _mm256_permutevar8x32_epi32(v, _mm256_cvtepu8_epi32(bytes));
    }
    const vec lanes = _mm256_cvtepu8_epi64(bytes);
    return _mm256_permutevar8x32_epi32(v, (lanes << 1) | (lanes << 33) |
                                              _mm256_set1_epi64x(INT64_C(1) << 32));
}

static inline void vec_exchange(vec *a, vec *b, size_t distance) {
    const vec x = *a;
    const vec y = *b;
    if (distance * KEY_BITS == 128) {
        *a = _mm256_inserti128_si256(x, _mm256_castsi256_si128(y), 1);
        *b = _mm256_permute2x128_si256(x, y, 0x31);
    } else if (distance * KEY_BITS == 64) {
        *a = _mm256_unpacklo_epi64(x, y);
        *b = _mm256_unpackhi_epi64(x, y);
    } else {
        *a = _mm256_blend_epi32(x, _mm256_slli_epi64(y, 32), 0xAA);
        *b = _mm256_blend_epi32(y, _mm256_shuffle_epi32(x, _MM_SHUFFLE(2, 3, 0, 1)), 0x55);
    }
}

static inline void vec_zip(vec *a, vec *b) {
    const vec x = *a;
    *a = KEY_BITS == 32 ? _mm256_unpacklo_epi32(x, *b) : _mm256_unpacklo_epi64(x, *b);
    *b = KEY_BITS == 32 ? _mm256_unpackhi_epi32(x, *b) : _mm256_unpackhi_epi64(x, *b);
    vec_exchange(a, b, LANES / 2);
}

static inline unsigned vec_equal(vec a, vec b) {
    return (unsigned)(KEY_BITS == 32 ? _mm256_movemask_ps((__m256)_mm256_cmpeq_epi32(a, b))
                                     : _mm256_movemask_pd((__m256d)_mm256_cmpeq_epi64(a, b)));
}

#ifdef AS_DOUBLES
#define vec_min(a, b) ((vec)_mm256_min_pd((__m256d)(a), (__m256d)(b)))
#define vec_max(a, b) ((vec)_mm256_max_pd((__m256d)(a), (__m256d)(b)))

static inline unsigned vec_greater(vec a, vec b) {
    return (unsigned)_mm256_movemask_pd(_mm256_cmp_pd((__m256d)a, (__m256d)b, _CMP_GT_OQ));
}

static inline vec vec_if_greater(vec a, vec b, vec yes, vec no) {
    return (vec)_mm256_blendv_pd((__m256d)no, (__m256d)yes,
                                 _mm256_cmp_pd((__m256d)a, (__m256d)b, _CMP_GT_OQ));
}
#else
// There is no 64-bit minimum. Swapping by xor runs on more ports than a pair of blends.
static inline vec vec_min(vec a, vec b) {
    return KEY_BITS == 32 ? _mm256_min_epi32(a, b)
                          : (vec)(a ^ ((a ^ b) & _mm256_cmpgt_epi64(a, b)));
}

static inline vec vec_max(vec a, vec b) {
    return KEY_BITS == 32 ? _mm256_max_epi32(a, b)
                          : (vec)(b ^ ((a ^ b) & _mm256_cmpgt_epi64(a, b)));
}

static inline unsigned vec_greater(vec a, vec b) {
    return (unsigned)(KEY_BITS == 32 ? _mm256_movemask_ps((__m256)_mm256_cmpgt_epi32(a, b))
                                     : _mm256_movemask_pd((__m256d)_mm256_cmpgt_epi64(a, b)));
}

static inline vec vec_add(vec a, vec b) {
    return KEY_BITS == 32 ? _mm256_add_epi32(a, b) : _mm256_add_epi64(a, b);
}

static inline vec vec_subtract(vec a, vec b) {
    return KEY_BITS == 32 ? _mm256_sub_epi32(a, b) : _mm256_sub_epi64(a, b);
}

static inline vec greater_lanes(vec a, vec b) {
    return KEY_BITS == 32 ? _mm256_cmpgt_epi32(a, b) : _mm256_cmpgt_epi64(a, b);
}

static inline vec vec_if_greater(vec a, vec b, vec yes, vec no) {
    return (vec)_mm256_blendv_ps((__m256)no, (__m256)yes, (__m256)greater_lanes(a, b));
}

static inline vec vec_count_greater(vec counts, vec a, vec b) {
    return vec_subtract(counts, greater_lanes(a, b));
}

static inline vec vec_signs(vec v) {
    return _mm256_srai_epi32(v, 31);
}

static inline vec vec_shift_right(vec v, vec distances) {
    return _mm256_srlv_epi32(v, distances);
}

static inline vec vec_byte_popcounts(vec v) {
    const vec table =
        _mm256_broadcastsi128_si256(_mm_setr_epi8(0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4));
    const vec nibble = _mm256_set1_epi8(0x0F);
    return _mm256_add_epi8(_mm256_shuffle_epi8(table, v & nibble),
                           _mm256_shuffle_epi8(table, _mm256_srli_epi32(v, 4) & nibble));
}

static inline vec vec_sum_bytes(vec v) {
    return _mm256_madd_epi16(_mm256_maddubs_epi16(v, _mm256_set1_epi8(1)), _mm256_set1_epi16(1));
}
#endif

SIMD_END
