// Sigma clipping of one sorted row. This file is both C and GLSL.
//
// A round finds the centre and the spread of the elements that are left, and drops those that lie
// too far out. In a sorted row, that only narrows an interval. As in astropy, the statistics are
// then of all the row's elements within the last bounds, so one that was dropped can come back.
//
// Whoever includes this has defined gs_number_row and gs_number_at, and also:
//
//     struct gs_clipped_row { gs_number_row numbers; ... };
//     gs_moments gs_moments_in(gs_clipped_row row, gs_interval interval);
#ifndef GS_CLIPPING_ROUNDS_H
#define GS_CLIPPING_ROUNDS_H
#include "ops/clipping_rule.h"
#include "ops/deviations.h"
#include "ops/moments.h"

// What the latest round found.
GS_SHARED_STRUCT(gs_clipping_round) {
    gs_interval given;  // The elements that it looked at.
    gs_moments moments; // Of those, if the rule needs them.
    gs_real low;        // Its bounds, which are inclusive and finite.
    gs_real high;
    gs_interval kept;
};

GS_SHARED_STRUCT(gs_clipped_stats) {
    uint64_t outputs[GS_CLIPPED_OUTPUTS]; // As elements.
};

GS_SHARED uint64_t gs_count_in(gs_interval interval) {
    return interval.end - interval.begin;
}

GS_SHARED bool gs_same_interval(gs_interval a, gs_interval b) {
    return a.begin == b.begin && a.end == b.end;
}

// The part of an interval whose elements lie from `low` to `high`. Most rounds leave most ends
// alone, so each end is tested before it is searched for.
GS_SHARED gs_interval gs_within(gs_number_row row, gs_interval interval, gs_real low,
                                gs_real high) {
    if (gs_count_in(interval) != 0 && gs_is_less(gs_number_at(row, interval.begin), low)) {
        for (uint64_t span = gs_count_in(interval); span > 1; span -= span / 2) {
            const uint64_t probe = interval.begin + (span / 2);
            interval.begin = gs_is_less(gs_number_at(row, probe), low) ? probe : interval.begin;
        }
        interval.begin += 1;
    }
    if (gs_count_in(interval) != 0 && gs_is_less(high, gs_number_at(row, interval.end - 1))) {
        for (uint64_t span = gs_count_in(interval); span > 1; span -= span / 2) {
            const uint64_t probe = interval.end - (span / 2);
            interval.end = gs_is_less(high, gs_number_at(row, probe - 1)) ? probe : interval.end;
        }
        interval.end -= 1;
    }
    return interval;
}

// The finite elements among a row's first `count`, none of which is NaN.
GS_SHARED gs_interval gs_finite_part(gs_number_row row, uint64_t count) {
    gs_interval all;
    all.begin = 0;
    all.end = count;
    return gs_within(row, all, gs_negated(GS_GREATEST), GS_GREATEST);
}

// centre + sigma * spread, or the greatest finite number if that is less.
GS_SHARED gs_real gs_upper_bound(gs_real centre, gs_real sigma, gs_real spread) {
    if (!gs_is_finite(sigma) || !gs_is_finite(spread)) {
        return GS_GREATEST;
    }
    const gs_real reach = gs_product(sigma, spread);
    return gs_is_finite(reach) ? gs_lesser(gs_sum(centre, reach), GS_GREATEST) : GS_GREATEST;
}

GS_SHARED bool gs_uses_mad(gs_clipping_rule rule) {
    return gs_bits_of(rule.std_per_mad) != 0;
}

GS_SHARED bool gs_rounds_need_moments(gs_clipping_rule rule) {
    return rule.centres_on_mean != 0 || !gs_uses_mad(rule);
}

// `elements` is not empty.
GS_SHARED gs_clipping_round gs_clip(gs_clipping_rule rule, gs_clipped_row row,
                                    gs_interval elements) {
    gs_clipping_round latest;
    latest.given = elements;
    const gs_real median = gs_median_in(row.numbers, elements);
    gs_real centre = median;
    gs_real spread = GS_ONE;
    if (gs_rounds_need_moments(rule)) {
        latest.moments = gs_moments_in(row, elements);
        const gs_mean_and_std found = gs_finish_moments(latest.moments, gs_count_in(elements), 0);
        centre = rule.centres_on_mean != 0 ? found.mean : median;
        spread = found.std;
    } else {
        latest.moments = gs_start_moments(median, median, median); // They are never read.
    }
    if (gs_uses_mad(rule)) {
        const gs_format float64 = {64, GS_REAL_FRACTION, 1, 0};
        const gs_real mad = gs_median_deviation(row.numbers, elements, median, float64);
        spread = gs_is_finite(mad) ? gs_product(mad, rule.std_per_mad) : mad;
    }
    latest.low = gs_negated(gs_upper_bound(gs_negated(centre), rule.sigma_lower, spread));
    latest.high = gs_upper_bound(centre, rule.sigma_upper, spread);
    latest.kept = gs_within(row.numbers, elements, latest.low, latest.high);
    return latest;
}

// Whether no further round is possible, or none would change anything.
GS_SHARED bool gs_has_settled(gs_clipping_round latest) {
    return gs_count_in(latest.kept) == 0 || gs_same_interval(latest.kept, latest.given);
}

// The greatest finite float of this format that does not exceed `bound`. The bound is not below the
// format's least float.
GS_SHARED gs_real gs_rounded_down(gs_real bound, gs_format format) {
    const uint64_t greatest = gs_infinity(format) - GS_BIT(64 - format.width);
    const gs_real limited = gs_lesser(bound, gs_value_of(greatest, format));
    const gs_real nearest = gs_rounded(limited, format);
    if (!gs_is_less(limited, nearest)) {
        return nearest;
    }
    const uint64_t exponent = gs_is_in_normal_range(limited, format) ? gs_exponent_of(limited)
                                                                     : gs_least_exponent(format);
    const gs_real spacing = gs_power_of_two(exponent - format.fraction);
    return gs_difference(nearest, spacing);
}

GS_SHARED gs_clipped_stats gs_no_stats(gs_clipping_rule rule) {
    gs_clipped_stats stats;
    for (uint32_t i = 0; i < GS_CLIPPED_OUTPUTS; i++) {
        stats.outputs[i] = gs_missing(rule.result);
    }
    return stats;
}

// The outputs for a row with these `finite` elements, after its last round.
GS_SHARED gs_clipped_stats gs_stats_after(gs_clipping_rule rule, gs_clipped_row row,
                                          gs_interval finite, gs_clipping_round last,
                                          bool wants_bounds) {
    const gs_format result = rule.result;
    gs_clipped_stats stats = gs_no_stats(rule);
    if (wants_bounds) {
        const gs_real low = gs_negated(gs_rounded_down(gs_negated(last.low), result));
        stats.outputs[GS_CLIPPED_LOW] = gs_float_of(low, result);
        stats.outputs[GS_CLIPPED_HIGH] = gs_float_of(gs_rounded_down(last.high, result), result);
    }
    const gs_interval counted = gs_within(row.numbers, finite, last.low, last.high);
    if (gs_count_in(counted) == 0) {
        return stats;
    }
    gs_moments moments = last.moments;
    if (!gs_rounds_need_moments(rule) || !gs_same_interval(counted, last.given)) {
        moments = gs_moments_in(row, counted);
    }
    const gs_mean_and_std found = gs_finish_moments(moments, gs_count_in(counted), rule.ddof);
    const gs_real median = gs_median_in(row.numbers, counted);
    stats.outputs[GS_CLIPPED_MEAN] = gs_nearest_element(found.mean, result);
    stats.outputs[GS_CLIPPED_MEDIAN] = gs_nearest_element(median, result);
    stats.outputs[GS_CLIPPED_STD] = gs_nearest_element(found.std, result);
    return stats;
}

#endif
