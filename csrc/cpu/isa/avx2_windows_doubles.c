#if defined(__x86_64__)
#define KEY_BITS 64
#define LANE_KERNELS gs_avx2_windows_doubles
#define AS_DOUBLES
#include "cpu/simd/avx2.h"

#include "cpu/windows/kernel/lane_table.h"
#endif
