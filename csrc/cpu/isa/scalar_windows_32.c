#define KEY_BITS 32
#define KERNELS gs_scalar_windows_32
#include "cpu/simd/scalar.h"

#include "cpu/windows/kernel/table.h"
