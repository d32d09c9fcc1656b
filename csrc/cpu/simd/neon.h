// NEON.
#pragma once

#include "cpu/simd/set_bits.h"
#include "cpu/simd/vector.h"

#include <arm_neon.h>

#if KEY_BITS == 32
typedef int32x4_t vec;
#define NEON(operation) operation##q_s32
#define LANE_BITS ((vec){1, 2, 4, 8})
#else
typedef int64x2_t vec;
#define NEON(operation) operation##q_s64
#define LANE_BITS ((vec){1, 2})
#endif

enum {
    LANES = 128 / KEY_BITS,
    NETWORK_VECTORS = 16,
    MERGE_VECTORS = 4,
    TILE_HEIGHT = 256,
    MAX_HEIGHT = 512,
};

static inline vec vec_load(const key *keys) {
    return NEON(vld1)(keys);
}

static inline void vec_store(key *keys, vec v) {
    NEON(vst1)(keys, v);
}

static inline vec vec_broadcast(key value) {
    return (vec){0} + value;
}

static inline vec vec_load_first(const key *keys, size_t count) {
    vec v = {0};
    GS_UNROLLED
    for (size_t lane = 0; lane < LANES; lane++) {
        v[lane] = lane < count ? keys[lane] : KEY_MAX;
    }
    return v;
}

static inline void vec_store_first(key *keys, vec v, size_t count) {
    for (size_t lane = 0; lane < LANES && lane < count; lane++) {
        keys[lane] = v[lane];
    }
}

static inline vec vec_compress(vec v, unsigned bits) {
    // A lane of 64 bits counts as two of 32.
    const unsigned halves = KEY_BITS == 32 ? bits : ((bits & 1) * 3) + ((bits & 2) * 6);
    const uint32x4_t lanes = vmovl_u16(vget_low_u16(vmovl_u8(vcreate_u8(set_bits[halves]))));
    return (vec)vqtbl1q_u8((uint8x16_t)v, (uint8x16_t)((lanes * 0x04040404) + 0x03020100));
}

static inline vec vec_flip(vec v, size_t bits) {
    const vec paired = KEY_BITS == 32 && (bits & 1) ? (vec)vrev64q_s32((int32x4_t)v) : v;
    return NEON(vext)(paired, paired, LANES / 2);
}

static inline void vec_exchange(vec *a, vec *b, size_t distance) {
    const vec x = *a;
    *a = distance == 1 ? NEON(vtrn1)(x, *b) : (vec)vtrn1q_s64((int64x2_t)x, (int64x2_t)*b);
    *b = distance == 1 ? NEON(vtrn2)(x, *b) : (vec)vtrn2q_s64((int64x2_t)x, (int64x2_t)*b);
}

static inline void vec_zip(vec *a, vec *b) {
    const vec x = *a;
    *a = NEON(vzip1)(x, *b);
    *b = NEON(vzip2)(x, *b);
}

static inline vec vec_min(vec a, vec b) {
    return KEY_BITS == 32 ? (vec)vminq_s32((int32x4_t)a, (int32x4_t)b)
                          : NEON(vbsl)(NEON(vcgt)(a, b), b, a);
}

static inline vec vec_max(vec a, vec b) {
    return KEY_BITS == 32 ? (vec)vmaxq_s32((int32x4_t)a, (int32x4_t)b)
                          : NEON(vbsl)(NEON(vcgt)(a, b), a, b);
}

static inline unsigned vec_greater(vec a, vec b) {
    return (unsigned)NEON(vaddv)((vec)NEON(vcgt)(a, b) & LANE_BITS);
}

static inline vec vec_count_greater(vec counts, vec a, vec b) {
    return counts - (vec)NEON(vcgt)(a, b);
}

static inline unsigned vec_equal(vec a, vec b) {
    return (unsigned)NEON(vaddv)((vec)NEON(vceq)(a, b) & LANE_BITS);
}

static inline vec vec_add(vec a, vec b) {
    return KEY_BITS == 32 ? (vec)vaddq_u32((uint32x4_t)a, (uint32x4_t)b)
                          : (vec)vaddq_u64((uint64x2_t)a, (uint64x2_t)b);
}

static inline vec vec_subtract(vec a, vec b) {
    return KEY_BITS == 32 ? (vec)vsubq_u32((uint32x4_t)a, (uint32x4_t)b)
                          : (vec)vsubq_u64((uint64x2_t)a, (uint64x2_t)b);
}

static inline vec vec_if_greater(vec a, vec b, vec yes, vec no) {
    return NEON(vbsl)(NEON(vcgt)(a, b), yes, no);
}

static inline vec vec_signs(vec v) {
    return (vec)((int32x4_t)v >> 31);
}

static inline vec vec_shift_right(vec v, vec distances) {
    return (vec)((uint32x4_t)v >> (uint32x4_t)distances);
}

static inline vec vec_byte_popcounts(vec v) {
    return (vec)vcntq_u8((uint8x16_t)v);
}

static inline vec vec_sum_bytes(vec v) {
    return (vec)vpaddlq_u16(vpaddlq_u8((uint8x16_t)v));
}

// The baseline of the build has these instructions.
#define SIMD_BEGIN
#define SIMD_END
