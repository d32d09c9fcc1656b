#if defined(__aarch64__)
#define KEY_BITS 32
#define KERNELS gs_neon_windows_32
#define NARROW_KERNELS gs_neon_windows_16
#include "cpu/simd/neon.h"

#include "cpu/windows/kernel/table.h"
#endif
