#define KEY_BITS 64
#define KERNELS gs_scalar_windows_64
#include "cpu/simd/scalar.h"

#include "cpu/windows/kernel/table.h"
