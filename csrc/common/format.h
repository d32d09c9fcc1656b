// Elements of any dtype as numbers. This file is both C and GLSL.
// An element is passed as a uint64_t that has its bits at the top, whatever its width.
#ifndef VULKAN
#pragma once
#endif
#include "common/real.h"

#ifdef VULKAN
#define uint32_t uint
#define GS_SHARED_STRUCT(name) struct name
#else
#define GS_SHARED_STRUCT(name)                                                                     \
    typedef struct name name;                                                                      \
    struct name
#endif

GS_SHARED_STRUCT(gs_format) {
    uint32_t width;    // In bits.
    uint32_t fraction; // Likewise. Zero unless it is a float.
    uint32_t is_signed;
    uint32_t is_time;
};

GS_SHARED uint64_t gs_sign_of(uint64_t element, gs_format format) {
    return format.is_signed != 0 ? element & GS_SIGN : 0;
}

GS_SHARED uint64_t gs_infinity(gs_format format) {
    return GS_SIGN - GS_BIT(64 - format.width + format.fraction);
}

GS_SHARED bool gs_is_infinite(uint64_t element, gs_format format) {
    return format.fraction != 0 && (element & ~GS_SIGN) == gs_infinity(format);
}

// The format's NaN or NaT. Integers have neither, and get zero.
GS_SHARED uint64_t gs_missing(gs_format format) {
    if (format.fraction != 0) {
        return GS_SIGN - GS_BIT(63 - format.width + format.fraction);
    }
    return format.is_time != 0 ? GS_SIGN : 0;
}

GS_SHARED bool gs_is_missing(uint64_t element, gs_format format) {
    return format.fraction != 0 ? (element & ~GS_SIGN) > gs_infinity(format)
                                : format.is_time != 0 && element == GS_SIGN;
}

// The exponent of a float's least normal number, with the bias that gs_exponent_of gives it.
GS_SHARED uint64_t gs_least_exponent(gs_format format) {
    return GS_REAL_BIAS + 2 - GS_BIT(format.width - format.fraction - 2);
}

// Where a float holds normal numbers, they differ from reals only in the bias of the exponent and
// the length of the fraction. The next functions then just move bits, which saves a shader most of
// its work, since it has to emulate each operation on reals.
GS_SHARED bool gs_is_in_normal_range(gs_real x, gs_format format) {
    return gs_exponent_of(x) >= gs_least_exponent(format);
}

GS_SHARED uint64_t gs_bias_difference(gs_format format) {
    return (gs_least_exponent(format) - 1) << GS_REAL_FRACTION;
}

// To a float's precision, but with no greatest number. After a sum or a product of such floats,
// this gives what their own arithmetic would.
GS_SHARED gs_real gs_rounded(gs_real x, gs_format format) {
    if (format.fraction == GS_REAL_FRACTION) {
        return x;
    }
    const uint32_t dropped = GS_REAL_FRACTION - format.fraction;
    if (gs_is_in_normal_range(x, format)) {
        const uint64_t to_even = GS_BIT(dropped - 1) - 1 + ((gs_bits_of(x) >> dropped) & 1);
        return gs_real_with_bits((gs_bits_of(x) + to_even) >> dropped << dropped);
    }
    // Adding a number this large rounds the lower bits away. It is then subtracted again.
    const gs_real large = gs_power_of_two(gs_least_exponent(format) + dropped);
    const gs_real total = gs_sum(gs_real_with_bits(gs_bits_of(x) & ~GS_SIGN), large);
    return gs_real_with_bits(gs_bits_of(gs_sum(total, gs_negated(large))) |
                             (gs_bits_of(x) & GS_SIGN));
}

GS_SHARED bool gs_holds_exactly(gs_format format, gs_real x) {
    return gs_exponent_of(x) + gs_least_exponent(format) <= (2 * GS_REAL_BIAS) + 1 &&
           gs_bits_of(gs_rounded(x, format)) == gs_bits_of(x);
}

// The number that a finite element stands for.
GS_SHARED gs_real gs_value_of(uint64_t element, gs_format format) {
    if (format.fraction == GS_REAL_FRACTION) {
        return gs_real_with_bits(element);
    }
    const uint64_t sign = gs_sign_of(element, format);
    uint64_t whole = (sign != 0 ? 0 - element : element) >> (64 - format.width);
    uint64_t scale = GS_REAL_BIAS;
    if (format.fraction != 0) {
        whole = (element ^ sign) >> (64 - format.width);
        if (whole >= GS_BIT(format.fraction)) {
            const uint64_t widened = whole << (GS_REAL_FRACTION - format.fraction);
            return gs_real_with_bits(sign | (widened + gs_bias_difference(format)));
        }
        scale = gs_least_exponent(format) - format.fraction;
    }
    return gs_product(gs_real_of(whole), gs_real_with_bits(sign | (scale << GS_REAL_FRACTION)));
}

// The element for a number that the float holds exactly.
GS_SHARED uint64_t gs_float_of(gs_real x, gs_format format) {
    const uint64_t bits = gs_bits_of(x);
    if (format.fraction == GS_REAL_FRACTION) {
        return bits;
    }
    uint64_t magnitude =
        ((bits & ~GS_SIGN) - gs_bias_difference(format)) >> (GS_REAL_FRACTION - format.fraction);
    if (!gs_is_in_normal_range(x, format)) {
        const gs_real scale =
            gs_power_of_two((2 * GS_REAL_BIAS) + format.fraction - gs_least_exponent(format));
        magnitude = gs_whole_part(gs_product(gs_real_with_bits(bits & ~GS_SIGN), scale));
    }
    return (bits & GS_SIGN) | (magnitude << (64 - format.width));
}
