#if defined(__x86_64__)
#define KEY_BITS 16
#define LANE_KERNELS gs_avx512_windows_16
#include "cpu/simd/avx512_16.h"

#include "cpu/windows/kernel/lane_table.h"
#endif
