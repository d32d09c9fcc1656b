// Sorting networks on vectors held in registers (Batcher, "Sorting networks and their
// applications", 1968). Every `count` is a power of two known at compile time.
#pragma once

GS_SPECIALIZED size_t log2_of(size_t power_of_two) {
    return (size_t)GS_TRAILING_ZEROS(power_of_two);
}

GS_SPECIALIZED void order(vec *low, vec *high) {
    const vec minima = vec_min(*low, *high);
    *high = vec_max(*low, *high);
    *low = minima;
}

// Each lane of v[0 .. count) is a column. Sorts every aligned stretch of `span` keys in each
// column, given that it is bitonic.
GS_SPECIALIZED void sort_bitonic_columns(vec *v, size_t count, size_t span) {
    GS_UNROLLED
    for (size_t stage = 1; stage <= log2_of(span); stage++) {
        const size_t distance = span >> stage;
        GS_UNROLLED
        for (size_t i = 0; i < count; i++) {
            if (!(i & distance)) {
                order(&v[i], &v[i + distance]);
            }
        }
    }
}

// Merges the two sorted halves of each column.
GS_SPECIALIZED void merge_column_halves(vec *v, size_t count) {
    GS_UNROLLED
    for (size_t i = 0; i < count / 2; i++) {
        order(&v[i], &v[count - 1 - i]);
    }
    sort_bitonic_columns(v, count, count / 2);
}

// Odd-even merge sort, which needs fewer comparisons than the bitonic one. Here alone, `count` may
// be any number up to 32.
GS_SPECIALIZED void sort_short_columns(vec *v, size_t count) {
    GS_UNROLLED
    for (size_t level = 0; level < gs_ceil_log2(count); level++) {
        const size_t run = (size_t)1 << level;
        GS_UNROLLED
        for (size_t stage = 0; stage <= level; stage++) {
            const size_t distance = run >> stage;
            GS_UNROLLED
            for (size_t i = 0; i < count; i++) {
                const bool same_merge = i / (2 * run) == (i + distance) / (2 * run);
                if (i + distance < count && same_merge && (stage == 0 || (i & distance))) {
                    order(&v[i], &v[i + distance]);
                }
            }
        }
    }
}
