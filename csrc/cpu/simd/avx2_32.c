#if defined(__x86_64__)
#define KEY_BITS 32
#define KERNELS gs_avx2_32
#include "cpu/simd/avx2.h"

GS_BEGIN_TARGET(FEATURES)

static inline vec vec_min(vec a, vec b) {
    return _mm256_min_epi32(a, b);
}

static inline vec vec_max(vec a, vec b) {
    return _mm256_max_epi32(a, b);
}

static inline unsigned vec_greater(vec a, vec b) {
    return (unsigned)_mm256_movemask_ps((__m256)_mm256_cmpgt_epi32(a, b));
}

static inline unsigned vec_equal(vec a, vec b) {
    return (unsigned)_mm256_movemask_ps((__m256)_mm256_cmpeq_epi32(a, b));
}

#include "cpu/kernel/table.h"

GS_END_TARGET
#endif
