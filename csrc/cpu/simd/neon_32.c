#if defined(__aarch64__)
#define KEY_BITS 32
#define KERNELS gs_neon_32
#include "cpu/simd/neon.h"

static inline vec vec_reverse(vec v) {
    const vec pairs_reversed = vrev64q_s32(v);
    return vextq_s32(pairs_reversed, pairs_reversed, 2);
}

static inline vec vec_min(vec a, vec b) {
    return vminq_s32(a, b);
}

static inline vec vec_max(vec a, vec b) {
    return vmaxq_s32(a, b);
}

static inline unsigned vec_greater(vec a, vec b) {
    return vaddvq_u32(vcgtq_s32(a, b) & (uint32x4_t){1, 2, 4, 8});
}

static inline unsigned vec_equal(vec a, vec b) {
    return vaddvq_u32(vceqq_s32(a, b) & (uint32x4_t){1, 2, 4, 8});
}

static inline void vec_zip(vec *a, vec *b) {
    const vec x = *a;
    *a = vzip1q_s32(x, *b);
    *b = vzip2q_s32(x, *b);
}

#include "cpu/kernel/table.h"
#endif
