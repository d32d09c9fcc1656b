#if defined(__aarch64__)
#define KEY_BITS 16
#define LANE_KERNELS gs_neon_windows_16
#include "cpu/simd/neon_16.h"

#include "cpu/windows/kernel/lane_table.h"
#endif
