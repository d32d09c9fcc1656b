#if defined(__aarch64__)
#define KEY_BITS 64
#define KERNELS gs_neon_windows_64
#include "cpu/simd/neon.h"

#include "cpu/windows/kernel/table.h"
#endif
