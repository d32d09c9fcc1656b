// The median of a sorted row, and its median absolute deviation (MAD). This file is both C and
// GLSL, so every device gives the same bits. Whoever includes it has defined gs_number_row and
// gs_number_at. Intervals are not empty, and hold no NaN.
#ifndef GS_DEVIATIONS_H
#define GS_DEVIATIONS_H

// It is NaN if either of the two middle elements is infinite.
GS_SHARED gs_real gs_median_between(gs_real low, gs_real high) {
    return gs_is_finite(low) && gs_is_finite(high) ? gs_midpoint(low, high) : GS_NAN;
}

GS_SHARED gs_real gs_median_in(gs_number_row row, gs_interval interval) {
    return gs_median_between(gs_number_at(row, (interval.begin + interval.end - 1) / 2),
                             gs_number_at(row, (interval.begin + interval.end) / 2));
}

GS_SHARED gs_real gs_deviation_at(gs_number_row row, uint64_t position, gs_real median) {
    const gs_real number = gs_number_at(row, position);
    return gs_absolute(gs_is_finite(number) ? gs_difference(number, median) : number);
}

// The mean of the two middle deviations, once they are rounded to a float of this format.
GS_SHARED gs_real gs_middle_deviation(gs_real low, gs_real high, gs_format format) {
    const gs_real rounded = gs_exceeds(high, format) ? high : gs_rounded(high, format);
    return gs_exceeds(rounded, format) ? GS_INFINITY
                                       : gs_midpoint(gs_rounded(low, format), rounded);
}

// Read outward from the median, the row's two halves are two sorted runs of deviations, so finding
// their median is a merge path search. The smaller half of the deviations belongs to a window of
// neighbouring elements, and a binary search slides that window to where it is best centred.
// Deviations are rounded to `format`, and `median` is finite.
GS_SHARED gs_real gs_median_deviation(gs_number_row row, gs_interval interval, gs_real median,
                                      gs_format format) {
    const uint64_t count = interval.end - interval.begin;
    const uint64_t width = (count + 1) / 2;
    uint64_t first = interval.begin;
    for (uint64_t starts = count - width + 1; starts > 1; starts -= starts / 2) {
        // Moving the window to `probe` would drop the element before it, and take in its last one.
        const uint64_t probe = first + (starts / 2);
        const bool gains = gs_is_less(gs_deviation_at(row, probe + width - 1, median),
                                      gs_deviation_at(row, probe - 1, median));
        first = gains ? probe : first;
    }
    const uint64_t end = first + width;
    const gs_real low =
        gs_greater(gs_deviation_at(row, first, median), gs_deviation_at(row, end - 1, median));
    gs_real high = low;
    if (count % 2 == 0) { // The next larger deviation is beside the window.
        high = gs_lesser(first > interval.begin ? gs_deviation_at(row, first - 1, median)
                                                : GS_INFINITY,
                         end < interval.end ? gs_deviation_at(row, end, median) : GS_INFINITY);
    }
    return gs_middle_deviation(low, high, format);
}

// The output of "median_abs_deviation" for this MAD.
GS_SHARED uint64_t gs_scaled_mad(gs_real mad, gs_real scale, gs_format result) {
    if (!gs_is_finite(mad)) {
        return gs_infinity(result) | (gs_bits_of(scale) & GS_SIGN);
    }
    // A scale that the result's format cannot hold is taken as it is.
    const gs_real held = gs_exceeds(scale, result) ? scale : gs_rounded(scale, result);
    const gs_real divisor = gs_bits_of(gs_absolute(held)) == 0 ? scale : held;
    return gs_nearest_element(gs_quotient(gs_rounded(mad, result), divisor), result);
}

// The same for a row whose first `count` elements count, which may be none.
GS_SHARED uint64_t gs_mad_of_row(gs_number_row row, uint64_t count, gs_real scale,
                                 gs_format result) {
    gs_interval all;
    all.begin = 0;
    all.end = count;
    const gs_real median = count == 0 ? GS_NAN : gs_median_in(row, all);
    if (!gs_is_finite(median)) {
        return gs_missing(result);
    }
    const gs_real mad = gs_median_deviation(row, all, gs_rounded(median, result), result);
    return gs_scaled_mad(mad, scale, result);
}

#endif
