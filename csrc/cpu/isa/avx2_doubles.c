// The networks of avx2_64.c in the order of doubles; see kernel/doubles.h.
#if defined(__x86_64__)
#define KEY_BITS 64
#define AS_DOUBLES
#include "cpu/simd/avx2.h"

#include "cpu/kernels.h"

SIMD_BEGIN
#include "cpu/kernel/merge_sort.h"
SIMD_END

const gs_double_kernels gs_avx2_doubles = {merge_sort, sort_columns, merge};
#endif
