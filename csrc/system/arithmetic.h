// Arithmetic on sizes.
#pragma once

#include "system/compiler.h"

#include <assert.h>
#include <stddef.h>
#include <stdint.h>

static inline size_t gs_min(size_t a, size_t b) {
    return a < b ? a : b;
}

static inline size_t gs_max(size_t a, size_t b) {
    return a > b ? a : b;
}

static inline size_t gs_magnitude(ptrdiff_t stride) {
    return stride < 0 ? -(size_t)stride : (size_t)stride;
}

static inline size_t gs_ceil_div(size_t size, size_t divisor) {
    assert(divisor > 0);
    return (size + divisor - 1) / divisor;
}

static inline size_t gs_round_up(size_t size, size_t multiple) {
    return gs_ceil_div(size, multiple) * multiple;
}

static inline unsigned gs_bit_width(uint64_t value) {
    return value ? 64 - (unsigned)GS_LEADING_ZEROS(value) : 0;
}

static inline size_t gs_ceil_log2(size_t value) {
    return value <= 1 ? 0 : gs_bit_width(value - 1);
}

static inline size_t gs_ceil_power_of_two(size_t value) {
    return (size_t)1 << gs_ceil_log2(value);
}

static inline size_t gs_floor_power_of_two(size_t value) {
    return gs_ceil_power_of_two(value + 1) / 2;
}
