// The mean and the standard deviation of a stretch of a sorted row. This file is both C and GLSL.
//
// Sums are taken of the deviations from the stretch's middle element. The mean is within one
// standard deviation of that, so neither a large offset nor the final subtraction costs digits.
// The numbers are first scaled by a power of two to about 1, so that no square overflows or
// vanishes. Sums of adjacent stretches can be combined, so a long row is read only once.
#ifndef GS_MOMENTS_H
#define GS_MOMENTS_H
#include "common/numbers.h"

GS_SHARED_STRUCT(gs_moments) {
    uint64_t exponent; // The other fields are in units of gs_power_of_two(exponent).
    gs_real pivot;
    gs_real sum;     // Of the deviations from the pivot,
    gs_real squares; // and of their squares.
};

// What a number is multiplied by, to be in the moments' units.
GS_SHARED gs_real gs_scale_of(gs_moments moments) {
    return gs_power_of_two((2 * GS_REAL_BIAS) - moments.exponent);
}

// Empty sums for the stretch that has these three finite elements.
GS_SHARED gs_moments gs_start_moments(gs_real first, gs_real middle, gs_real last) {
    const uint64_t exponent = gs_exponent_of(gs_greater(gs_absolute(first), gs_absolute(last)));
    const uint64_t greatest = (2 * GS_REAL_BIAS) - 1; // Both the unit and the scale are normal.
    gs_moments moments;
    moments.exponent = exponent < greatest ? exponent + 1 : greatest;
    moments.pivot = gs_product(middle, gs_scale_of(moments));
    moments.sum = gs_real_with_bits(0);
    moments.squares = moments.sum;
    return moments;
}

GS_SHARED gs_moments gs_add_number(gs_moments moments, gs_real number) {
    const gs_real deviation =
        gs_difference(gs_product(number, gs_scale_of(moments)), moments.pivot);
    moments.sum = gs_sum(moments.sum, deviation);
    moments.squares = gs_sum(moments.squares, gs_product(deviation, deviation));
    return moments;
}

// Adds the moments of `count` of the stretch's elements. If their pivot is higher by s, each
// deviation d becomes d + s, and its square d^2 + s (2d + s).
GS_SHARED gs_moments gs_add_moments(gs_moments whole, gs_moments part, uint64_t count) {
    const uint64_t halvings = whole.exponent - part.exponent;
    const gs_real ratio = gs_power_of_two(halvings < GS_REAL_BIAS ? GS_REAL_BIAS - halvings : 0);
    const gs_real shift = gs_difference(gs_product(part.pivot, ratio), whole.pivot);
    const gs_real sum = gs_product(part.sum, ratio);
    const gs_real shifted_sum = gs_sum(sum, gs_product(gs_real_of(count), shift));
    const gs_real squares = gs_product(gs_product(part.squares, ratio), ratio);
    whole.sum = gs_sum(whole.sum, shifted_sum);
    whole.squares =
        gs_sum(whole.squares, gs_sum(squares, gs_product(shift, gs_sum(sum, shifted_sum))));
    return whole;
}

GS_SHARED_STRUCT(gs_mean_and_std) {
    gs_real mean;
    gs_real std;
};

// `count` is not zero. The standard deviation is NaN unless the count exceeds `ddof`.
GS_SHARED gs_mean_and_std gs_finish_moments(gs_moments moments, uint64_t count, uint64_t ddof) {
    const gs_real unit = gs_power_of_two(moments.exponent);
    const gs_real offset = gs_quotient(moments.sum, gs_real_of(count));
    gs_mean_and_std found;
    found.mean = gs_product(gs_sum(moments.pivot, offset), unit);
    found.std = GS_NAN;
    if (count > ddof) {
        const gs_real squares = gs_difference(moments.squares, gs_product(moments.sum, offset));
        const gs_real variance = gs_quotient(gs_absolute(squares), gs_real_of(count - ddof));
        found.std = gs_product(gs_square_root(variance), unit);
    }
    return found;
}

#endif
