#define KEY_BITS 64
#define KERNELS gs_scalar_64
#include "cpu/simd/scalar.h"

#include "cpu/kernel/table.h"
