// NEON for keys of 16 bits.
#pragma once

#include "cpu/simd/vector.h"

#include <arm_neon.h>

typedef int16x8_t vec;

enum {
    LANES = 8
};

#define SIMD_BEGIN
#define SIMD_END

SIMD_BEGIN

static inline vec vec_load(const key *keys) {
    return vld1q_s16(keys);
}

static inline void vec_store(key *keys, vec v) {
    vst1q_s16(keys, v);
}

static inline vec vec_broadcast(key value) {
    return vdupq_n_s16(value);
}

static inline vec vec_min(vec a, vec b) {
    return vminq_s16(a, b);
}

static inline vec vec_max(vec a, vec b) {
    return vmaxq_s16(a, b);
}

static inline vec vec_if_greater(vec a, vec b, vec yes, vec no) {
    return vbslq_s16(vcgtq_s16(a, b), yes, no);
}

SIMD_END
