#if defined(__x86_64__)
#define KEY_BITS 32
#define KERNELS gs_avx512_windows_32
#define NARROW_KERNELS gs_avx512_windows_16
#include "cpu/simd/avx512.h"

#include "cpu/windows/kernel/table.h"
#endif
