#define KEY_BITS 32
#define KERNELS gs_scalar_32
#include "cpu/simd/scalar.h"

#include "cpu/kernel/table.h"
