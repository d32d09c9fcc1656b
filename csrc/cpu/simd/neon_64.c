#if defined(__aarch64__)
#define KEY_BITS 64
#define KERNELS gs_neon_64
#include "cpu/simd/neon.h"

static inline vec vec_reverse(vec v) {
    return vextq_s64(v, v, 1);
}

static inline vec vec_min(vec a, vec b) {
    return vbslq_s64(vcgtq_s64(a, b), b, a);
}

static inline vec vec_max(vec a, vec b) {
    return vbslq_s64(vcgtq_s64(a, b), a, b);
}

static inline unsigned vec_greater(vec a, vec b) {
    return (unsigned)vaddvq_u64(vcgtq_s64(a, b) & (uint64x2_t){1, 2});
}

static inline unsigned vec_equal(vec a, vec b) {
    return (unsigned)vaddvq_u64(vceqq_s64(a, b) & (uint64x2_t){1, 2});
}

static inline vec vec_compress(vec v, unsigned bits) {
    return (vec){bits & 1 ? v[0] : v[1], v[1]};
}

static inline void vec_zip(vec *a, vec *b) {
    const vec x = *a;
    *a = vzip1q_s64(x, *b);
    *b = vzip2q_s64(x, *b);
}

#include "cpu/kernel/table.h"
#endif
