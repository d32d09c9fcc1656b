// Elements as float64 numbers and back, for statistics that compute with them. Unlike the functions
// of real.h and format.h, these take infinities. This file is both C and GLSL.
#ifndef GS_NUMBERS_H
#define GS_NUMBERS_H
#include "common/format.h"

#define GS_INFINITY gs_power_of_two((2 * GS_REAL_BIAS) + 1)
#define GS_GREATEST gs_real_with_bits(gs_bits_of(GS_INFINITY) - 1)
#define GS_NAN gs_real_with_bits(gs_bits_of(GS_INFINITY) | GS_BIT(GS_REAL_FRACTION - 1))

// The positions from `begin` up to `end` in a sorted row.
GS_SHARED_STRUCT(gs_interval) {
    uint64_t begin;
    uint64_t end;
};

GS_SHARED bool gs_is_finite(gs_real x) {
    return !gs_has_overflowed(x);
}

GS_SHARED gs_real gs_absolute(gs_real x) {
    return gs_real_with_bits(gs_bits_of(x) & ~GS_SIGN);
}

GS_SHARED gs_real gs_lesser(gs_real a, gs_real b) {
    return gs_is_less(b, a) ? b : a;
}

GS_SHARED gs_real gs_greater(gs_real a, gs_real b) {
    return gs_is_less(a, b) ? b : a;
}

// For finite numbers.
GS_SHARED gs_real gs_difference(gs_real a, gs_real b) {
    return gs_sum(a, gs_negated(b));
}

// The mean of two finite numbers, which does not overflow.
GS_SHARED gs_real gs_midpoint(gs_real a, gs_real b) {
    const gs_real total = gs_sum(a, b);
    return gs_is_finite(total) ? gs_product(total, GS_HALF)
                               : gs_sum(gs_product(a, GS_HALF), gs_product(b, GS_HALF));
}

// For an element that is not NaN.
GS_SHARED gs_real gs_number_of(uint64_t element, gs_format format) {
    return gs_is_infinite(element, format)
               ? gs_real_with_bits(gs_bits_of(GS_INFINITY) | (element & GS_SIGN))
               : gs_value_of(element, format);
}

// Whether a number is too large for a float of this format, or is infinite or NaN.
GS_SHARED bool gs_exceeds(gs_real x, gs_format format) {
    return gs_exponent_of(x) + gs_least_exponent(format) > (2 * GS_REAL_BIAS) + 1;
}

// The float of this format that is nearest to any number.
GS_SHARED uint64_t gs_nearest_element(gs_real x, gs_format format) {
    if (gs_bits_of(gs_absolute(x)) > gs_bits_of(GS_INFINITY)) {
        return gs_missing(format);
    }
    const gs_real rounded = gs_exceeds(x, format) ? x : gs_rounded(x, format);
    return gs_exceeds(rounded, format) ? gs_infinity(format) | (gs_bits_of(x) & GS_SIGN)
                                       : gs_float_of(rounded, format);
}

#endif
