#if defined(__x86_64__)
#define KEY_BITS 32
#define KERNELS gs_avx2_windows_32
#define NARROW_KERNELS gs_avx2_windows_16
#include "cpu/simd/avx2.h"

#include "cpu/windows/kernel/table.h"
#endif
