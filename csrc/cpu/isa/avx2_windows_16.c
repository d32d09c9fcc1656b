#if defined(__x86_64__)
#define KEY_BITS 16
#define LANE_KERNELS gs_avx2_windows_16
#include "cpu/simd/avx2_16.h"

#include "cpu/windows/kernel/lane_table.h"
#endif
