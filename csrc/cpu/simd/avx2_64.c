#if defined(__x86_64__)
#define KEY_BITS 64
#define KERNELS gs_avx2_64
#define DOUBLE_KERNELS gs_avx2_doubles
#include "cpu/simd/avx2.h"

GS_BEGIN_TARGET(FEATURES)

// There is no 64-bit minimum. Swapping by xor runs on more ports than a pair of blends.
static inline vec swap_bits(vec a, vec b) {
    return (a ^ b) & _mm256_cmpgt_epi64(a, b);
}

static inline vec vec_min(vec a, vec b) {
    return a ^ swap_bits(a, b);
}

static inline vec vec_max(vec a, vec b) {
    return b ^ swap_bits(a, b);
}

static inline unsigned vec_greater(vec a, vec b) {
    return (unsigned)_mm256_movemask_pd((__m256d)_mm256_cmpgt_epi64(a, b));
}

static inline unsigned vec_equal(vec a, vec b) {
    return (unsigned)_mm256_movemask_pd((__m256d)_mm256_cmpeq_epi64(a, b));
}

#include "cpu/kernel/table.h"

GS_END_TARGET
#endif
