#if defined(__x86_64__)
#define KEY_BITS 64
#define KERNELS gs_avx512_windows_64
#include "cpu/simd/avx512.h"

#include "cpu/windows/kernel/table.h"
#endif
