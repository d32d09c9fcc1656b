// float64 arithmetic for code that is both C and GLSL. C uses the processor's. A GPU may lack it,
// or round or flush as it likes, so shaders compute the same bits with integers.
#ifdef VULKAN
#define GS_SHARED
#define GS_BIT(position) (uint64_t(1) << (position))
#else
#pragma once
#include "system/compiler.h"

#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>
#define GS_SHARED GS_SPECIALIZED
#define GS_BIT(position) (UINT64_C(1) << (position))
#endif

#define GS_SIGN GS_BIT(63)
#define GS_REAL_FRACTION 52 // Bits.
#define GS_REAL_BIAS 1023

// The upper 64 bits of the product.
GS_SHARED uint64_t gs_high_product(uint64_t a, uint64_t b) {
    const uint64_t low = GS_BIT(32) - 1;
    const uint64_t first = ((a >> 32) * (b & low)) + (((a & low) * (b & low)) >> 32);
    const uint64_t second = ((a & low) * (b >> 32)) + (first & low);
    return ((a >> 32) * (b >> 32)) + (first >> 32) + (second >> 32);
}

#ifdef VULKAN
#include "lib/real.glsl"
#else
typedef double gs_real;

static inline uint64_t gs_bits_of(gs_real x) {
    uint64_t bits = 0;
    memcpy(&bits, &x, sizeof bits);
    return bits;
}

static inline gs_real gs_real_with_bits(uint64_t bits) {
    gs_real x = 0;
    memcpy(&x, &bits, sizeof x);
    return x;
}

// Operands are finite.
static inline gs_real gs_sum(gs_real a, gs_real b) {
    return a + b;
}

static inline gs_real gs_product(gs_real a, gs_real b) {
    return a * b;
}

// `b` is not zero.
static inline gs_real gs_quotient(gs_real a, gs_real b) {
    return a / b;
}

// `x` is not negative.
static inline gs_real gs_square_root(gs_real x) {
    return sqrt(x);
}

// This one takes infinities too.
static inline bool gs_is_less(gs_real a, gs_real b) {
    return a < b;
}

static inline gs_real gs_real_of(uint64_t whole) {
    return (gs_real)whole;
}

// From 0 to below 2^64.
static inline uint64_t gs_whole_part(gs_real x) {
    return (uint64_t)x;
}
#endif

GS_SHARED gs_real gs_negated(gs_real x) {
    return gs_real_with_bits(gs_bits_of(x) ^ GS_SIGN);
}

// These two count exponents with their bias.
GS_SHARED uint64_t gs_exponent_of(gs_real x) {
    return (gs_bits_of(x) & ~GS_SIGN) >> GS_REAL_FRACTION;
}

GS_SHARED gs_real gs_power_of_two(uint64_t exponent) {
    return gs_real_with_bits(exponent << GS_REAL_FRACTION);
}

#define GS_HALF gs_power_of_two(GS_REAL_BIAS - 1)
#define GS_ONE gs_power_of_two(GS_REAL_BIAS)

GS_SHARED bool gs_has_overflowed(gs_real x) {
    return gs_exponent_of(x) > 2 * GS_REAL_BIAS;
}
