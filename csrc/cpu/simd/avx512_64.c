#if defined(__x86_64__)
#define KEY_BITS 64
#define KERNELS gs_avx512_64
#include "cpu/simd/avx512.h"

GS_BEGIN_TARGET(FEATURES)

static inline vec vec_reverse(vec v) {
    const vec backwards = _mm512_setr_epi64(7, 6, 5, 4, 3, 2, 1, 0);
    return _mm512_permutexvar_epi64(backwards, v);
}

static inline vec vec_min(vec a, vec b) {
    return _mm512_min_epi64(a, b);
}

static inline vec vec_max(vec a, vec b) {
    return other_than(vec_min(a, b), a, b);
}

static inline unsigned vec_greater(vec a, vec b) {
    return _mm512_cmpgt_epi64_mask(a, b);
}

static inline unsigned vec_equal(vec a, vec b) {
    return _mm512_cmpeq_epi64_mask(a, b);
}

static inline void vec_zip(vec *a, vec *b) {
    const vec low = _mm512_setr_epi64(0, 8, 1, 9, 2, 10, 3, 11);
    const vec high = _mm512_setr_epi64(4, 12, 5, 13, 6, 14, 7, 15);
    const vec x = *a;
    *a = _mm512_permutex2var_epi64(x, low, *b);
    *b = _mm512_permutex2var_epi64(x, high, *b);
}

#include "cpu/kernel/table.h"

GS_END_TARGET
#endif
