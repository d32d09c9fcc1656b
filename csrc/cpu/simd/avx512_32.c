#if defined(__x86_64__)
#define KEY_BITS 32
#define KERNELS gs_avx512_32
#include "cpu/simd/avx512.h"

GS_BEGIN_TARGET(FEATURES)

static inline vec vec_reverse(vec v) {
    const vec backwards = _mm512_setr_epi32(15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0);
    return _mm512_permutexvar_epi32(backwards, v);
}

static inline vec vec_min(vec a, vec b) {
    return _mm512_min_epi32(a, b);
}

static inline vec vec_max(vec a, vec b) {
    return other_than(vec_min(a, b), a, b);
}

static inline unsigned vec_greater(vec a, vec b) {
    return _mm512_cmpgt_epi32_mask(a, b);
}

static inline unsigned vec_equal(vec a, vec b) {
    return _mm512_cmpeq_epi32_mask(a, b);
}

static inline void vec_zip(vec *a, vec *b) {
    const vec low = _mm512_setr_epi32(0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23);
    const vec high =
        _mm512_setr_epi32(8, 24, 9, 25, 10, 26, 11, 27, 12, 28, 13, 29, 14, 30, 15, 31);
    const vec x = *a;
    *a = _mm512_permutex2var_epi32(x, low, *b);
    *b = _mm512_permutex2var_epi32(x, high, *b);
}

#include "cpu/kernel/table.h"

GS_END_TARGET
#endif
