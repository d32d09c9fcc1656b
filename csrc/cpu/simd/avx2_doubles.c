// The networks of avx2_64.c in the order of doubles; see kernel/doubles.h.
#if defined(__x86_64__)
#define KEY_BITS 64
#define KEY_MAX INT64_C(0x7FF0000000000000) // Infinity.
#include "cpu/simd/avx2.h"

GS_BEGIN_TARGET(FEATURES)

static inline vec vec_min(vec a, vec b) {
    return (vec)_mm256_min_pd((__m256d)a, (__m256d)b);
}

static inline vec vec_max(vec a, vec b) {
    return (vec)_mm256_max_pd((__m256d)a, (__m256d)b);
}

static inline unsigned vec_greater(vec a, vec b) {
    return (unsigned)_mm256_movemask_pd(_mm256_cmp_pd((__m256d)a, (__m256d)b, _CMP_GT_OQ));
}

#include "cpu/kernel/merge_sort.h"

const gs_double_kernels gs_avx2_doubles = {
    .merge_sort = merge_sort,
    .sort_columns = sort_columns,
    .merge = merge,
};

GS_END_TARGET
#endif
