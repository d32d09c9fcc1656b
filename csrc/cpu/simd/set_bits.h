// For a set with no instruction that compresses a vector.
#pragma once

#include <stdint.h>

// The positions of the set bits of each number below 16, one to a byte from the lowest.
static const uint32_t set_bits[16] = {
    0x0, 0x0,   0x1,   0x100,   0x2,   0x200,   0x201,   0x20100,
    0x3, 0x300, 0x301, 0x30100, 0x302, 0x30200, 0x30201, 0x3020100,
};
