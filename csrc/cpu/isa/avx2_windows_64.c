#if defined(__x86_64__)
#define KEY_BITS 64
#define KERNELS gs_avx2_windows_64
#define DOUBLE_KERNELS gs_avx2_windows_doubles
#include "cpu/simd/avx2.h"

#include "cpu/windows/kernel/table.h"
#endif
