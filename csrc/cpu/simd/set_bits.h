// The positions of the set bits of each byte, one to a byte from the lowest.
#pragma once

#include "system/compiler.h"

#include <stdint.h>

#define BIT(b, i) ((uint64_t)(((b) >> (i)) & 1) * (i) << (8 * GS_POPCOUNT((b) % (1 << (i)))))
#define ONE(b) (BIT(b, 1) | BIT(b, 2) | BIT(b, 3) | BIT(b, 4) | BIT(b, 5) | BIT(b, 6) | BIT(b, 7))
#define FROM_4(b) ONE(b), ONE((b) + 1), ONE((b) + 2), ONE((b) + 3)
#define FROM_16(b) FROM_4(b), FROM_4((b) + 4), FROM_4((b) + 8), FROM_4((b) + 12)
#define FROM_64(b) FROM_16(b), FROM_16((b) + 16), FROM_16((b) + 32), FROM_16((b) + 48)

static const uint64_t set_bits[256] = {FROM_64(0), FROM_64(64), FROM_64(128), FROM_64(192)};
