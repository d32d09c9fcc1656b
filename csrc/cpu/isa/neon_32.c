#if defined(__aarch64__)
#define KEY_BITS 32
#define KERNELS gs_neon_32
#include "cpu/simd/neon.h"

#include "cpu/kernel/table.h"
#endif
