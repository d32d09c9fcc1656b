// Where a quantile lies in a sorted row, and its value there. This file is both C and GLSL, so
// every device gives the same bits. It rounds wherever NumPy does, so that those are NumPy's too,
// except that nothing overflows and an infinity spoils nothing beside it.
#ifndef VULKAN
#pragma once
#endif
#include "common/format.h"

// What a method makes of a position between two elements, or on the first of them.
#define GS_INTERPOLATE 0
#define GS_ROUND_DOWN 1
#define GS_ROUND_UP 2
#define GS_ROUND_TO_EVEN 3
#define GS_HALFWAY 4
#define GS_UP_OR_HALFWAY 5 // Halfway to the next, if on an element.
#define GS_NEXT_OR_ODD 6   // The next, unless on an odd element.

#define GS_FLOAT16_FRACTION 10 // Bits.

// What all the quantiles of a call have in common. In a row where n elements count,
//
//     position = (n - shortening) * q + the probability's addend + last_addend
GS_SHARED_STRUCT(gs_quantile_formula) {
    gs_format source;
    gs_format result;
    gs_format positions;
    gs_real last_addend;
    uint32_t shortening;
    uint32_t rule;
    uint32_t is_mean;
    uint32_t skips_nan;
};

GS_SHARED_STRUCT(gs_probability) {
    gs_real q;
    gs_real addend;
    gs_real wide_addend; // For positions that are computed in float64 instead.
};

GS_SHARED_STRUCT(gs_position) {
    uint64_t low; // Of the two elements. They are the same, or neighbours.
    uint64_t high;
    gs_real weight; // Of the high one.
};

GS_SHARED bool gs_steps_up(uint32_t rule, uint64_t index, uint64_t fraction) {
    switch (rule) {
    case GS_ROUND_UP:
    case GS_UP_OR_HALFWAY:
        return fraction != 0;
    case GS_ROUND_TO_EVEN:
        return fraction + (index & 1) > gs_bits_of(GS_HALF);
    case GS_NEXT_OR_ODD:
        return fraction != 0 || (index & 1) == 0;
    default:
        return false;
    }
}

// `count` is not zero. Positions are rounded to the precision of the probabilities, unless that
// cannot hold the count or is float16. With float16, only the weight is rounded to it.
GS_SHARED gs_position gs_position_of(gs_quantile_formula formula, gs_probability p,
                                     uint64_t count) {
    gs_format floats = formula.positions;
    const bool is_float16 = floats.fraction == GS_FLOAT16_FRACTION;
    const bool is_wide = is_float16 || !gs_holds_exactly(floats, gs_real_of(count));
    floats.fraction = is_wide ? GS_REAL_FRACTION : floats.fraction;
    gs_real x = gs_rounded(gs_real_of(count - formula.shortening), floats);
    x = gs_rounded(gs_product(x, p.q), floats);
    x = gs_rounded(gs_sum(x, is_wide ? p.wide_addend : p.addend), floats);
    x = gs_rounded(gs_sum(x, formula.last_addend), floats);

    const bool is_negative = gs_bits_of(x) >= GS_SIGN;
    const uint64_t index = is_negative ? 0 : gs_whole_part(x);
    gs_position position;
    position.low = index < count ? index : count - 1;
    position.high = position.low;
    position.weight = GS_HALF;
    if (is_negative || index + 1 >= count) {
        return position;
    }
    const uint32_t rule = formula.rule;
    gs_real weight = gs_sum(x, gs_negated(gs_real_of(index)));
    if (is_float16 && rule == GS_INTERPOLATE) {
        weight = gs_rounded(weight, formula.positions);
    }
    const uint64_t fraction = gs_bits_of(weight);
    if (fraction == gs_bits_of(GS_ONE)) { // The weight was rounded up to the next element.
        position.low += 1;
        position.high += 1;
        return position;
    }
    const bool is_between =
        fraction != 0 ? rule == GS_INTERPOLATE || rule == GS_HALFWAY : rule == GS_UP_OR_HALFWAY;
    position.low += gs_steps_up(rule, index, fraction) ? 1 : 0;
    position.high = position.low + (is_between ? 1 : 0);
    position.weight = rule == GS_INTERPOLATE ? weight : GS_HALF;
    return position;
}

// Both of the next two step from the nearer element, by this share of the gap.
GS_SHARED gs_real gs_step_for(gs_real weight) {
    return gs_bits_of(weight) < gs_bits_of(GS_HALF) ? weight : gs_sum(weight, gs_negated(GS_ONE));
}

GS_SHARED uint64_t gs_time_between(gs_quantile_formula formula, uint64_t low, uint64_t high,
                                   gs_real weight) {
    const uint64_t gap = high - low;
    if (formula.is_mean != 0) {
        const uint64_t rounded_down = low + (gap >> 1);
        return rounded_down + (gap & (rounded_down >> 63)); // Towards zero.
    }
    const uint64_t step = gs_bits_of(gs_step_for(weight));
    const bool fits_real = gap < GS_BIT(GS_REAL_FRACTION);
    const uint64_t scaled =
        gs_whole_part(gs_product(gs_real_with_bits(step & ~GS_SIGN),
                                 fits_real ? gs_real_of(gap) : gs_power_of_two(GS_REAL_BIAS + 64)));
    const uint64_t distance = fits_real ? scaled : gs_high_product(gap, scaled);
    return step < GS_SIGN ? low + distance : high - distance;
}

GS_SHARED gs_real gs_real_between(gs_quantile_formula formula, uint64_t low, uint64_t high,
                                  gs_real weight) {
    const gs_real a = gs_value_of(low, formula.source);
    if (low == high) {
        return a;
    }
    const gs_real b = gs_value_of(high, formula.source);
    const gs_real term = formula.is_mean != 0 ? a : gs_negated(a);
    gs_real total = gs_sum(b, term);
    gs_real factor = formula.is_mean != 0 ? GS_HALF : gs_step_for(weight);
    if (gs_has_overflowed(total)) {
        total = gs_sum(gs_product(b, GS_HALF), gs_product(term, GS_HALF));
        factor = gs_sum(factor, factor);
    }
    if (formula.is_mean != 0) {
        return gs_product(total, factor);
    }
    const gs_real gap = formula.source.fraction != 0
                            ? gs_rounded(total, formula.source)
                            : gs_real_of((high - low) >> (64 - formula.source.width));
    const gs_real distance = gs_product(gap, gs_rounded(factor, formula.result));
    return gs_sum(gs_bits_of(factor) < GS_SIGN ? a : b, gs_rounded(distance, formula.result));
}

// The result's element, given the input's at a position. Neither of those is missing.
GS_SHARED uint64_t gs_quantile_of(gs_quantile_formula formula, uint64_t low, uint64_t high,
                                  gs_real weight) {
    const gs_format result = formula.result;
    if (low == high && result.width == formula.source.width &&
        result.fraction == formula.source.fraction) {
        return low;
    }
    if (result.is_time != 0) {
        return gs_time_between(formula, low, high, weight);
    }
    if (result.fraction == 0) { // A wider integer.
        const uint32_t added = result.width - formula.source.width;
        return gs_sign_of(low, formula.source) != 0 ? ~(~low >> added) : low >> added;
    }
    const bool is_low_infinite = gs_is_infinite(low, formula.source);
    const bool is_high_infinite = gs_is_infinite(high, formula.source);
    if (is_low_infinite && is_high_infinite && low != high) {
        return gs_missing(result);
    }
    if (is_low_infinite || is_high_infinite) {
        return gs_infinity(result) | ((is_low_infinite ? low : high) & GS_SIGN);
    }
    return gs_float_of(gs_rounded(gs_real_between(formula, low, high, weight), result), result);
}
