#if defined(__aarch64__)
#define KEY_BITS 32
#define KERNELS gs_neon_32
#include "cpu/simd/neon.h"
#include "cpu/simd/set_bits.h"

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

static inline vec vec_compress(vec v, unsigned bits) {
    const uint32x4_t lanes = vmovl_u16(vget_low_u16(vmovl_u8(vcreate_u8(set_bits[bits]))));
    return (vec)vqtbl1q_u8((uint8x16_t)v, (uint8x16_t)((lanes * 0x04040404) + 0x03020100));
}

static inline void vec_zip(vec *a, vec *b) {
    const vec x = *a;
    *a = vzip1q_s32(x, *b);
    *b = vzip2q_s32(x, *b);
}

#include "cpu/kernel/table.h"
#endif
