// Turns what the methods found into results. The compiler vectorizes these loops.
#pragma once

#if KEY_BITS == 32
typedef float real;
#define REAL_FRACTION 23
#else
typedef double real;
#define REAL_FRACTION 52
#endif

enum {
    STEPS_AT_ONCE = 256
};

static inline key_bits decode_key(key value, gs_key_map map) {
    const key_bits flipped = ((key_bits)value + (key_bits)map.bias) ^ (key_bits)map.flip;
    return flipped ^ ((key_bits)((key)flipped >> (KEY_BITS - 1)) & (key_bits)map.negative_flip);
}

static inline real real_with_bits(key_bits bits) {
    real x = 0;
    memcpy(&x, &bits, sizeof x);
    return x;
}

static inline key_bits bits_of_real(real x) {
    key_bits bits = 0;
    memcpy(&bits, &x, sizeof bits);
    return bits;
}

// A compiler will not vectorize a choice between floats, since computing both might trap.
static inline key_bits bits_if(bool condition, key_bits yes, key_bits no) {
    return no ^ ((yes ^ no) & -(key_bits)condition);
}

static inline bool is_finite(key_bits bits) {
    const key_bits exponent = (key_bits)KEY_MAX >> REAL_FRACTION << REAL_FRACTION;
    return (bits & exponent) != exponent;
}

// Quantiles of float32 or float64 in the processor's own arithmetic. Wherever that ends on a finite
// number, it has rounded just as gs_quantile_of does. Returns whether it always did.
GS_SPECIALIZED bool interpolate_reals(key_bits *restrict results, const key *restrict lows,
                                      const key *restrict highs, const double *restrict steps,
                                      size_t count, gs_key_map map, bool is_mean) {
    key_bits failures = 0;
    for (size_t i = 0; i < count; i++) {
        const key_bits low = decode_key(lows[i], map);
        const key_bits high = decode_key(highs[i], map);
        const real a = real_with_bits(low);
        const real b = real_with_bits(high);
        const real step = (real)steps[i];
        const real nearer = real_with_bits(bits_if((key)bits_of_real(step) < 0, high, low));
        const key_bits between = bits_of_real(is_mean ? (a + b) / 2 : nearer + ((b - a) * step));
        const bool is_on_element = (gs_bits_of(steps[i]) == 0) | (low == high);
        results[i] = bits_if(is_on_element, low, between);
        failures |= bits_if(is_on_element | is_finite(between), 0, 1);
    }
    return failures == 0;
}

// The result's bits, at the top of 64.
GS_SPECIALIZED uint64_t quantile_between(key low, key high, double step,
                                         const gs_quantile_formula *formula, gs_key_map map) {
    const unsigned spare_bits = 64 - (8 * sizeof(key));
    const uint64_t low_bits = (uint64_t)decode_key(low, map) << spare_bits;
    const uint64_t high_bits = (uint64_t)decode_key(high, map) << spare_bits;
    return gs_quantile_of(*formula, low_bits, step == 0 ? low_bits : high_bits,
                          step < 0 ? step + 1 : step);
}

static void interpolate_some(void *results, const key *lows, const key *highs, const double *steps,
                             size_t count, const gs_quantile_formula *formula,
                             const gs_key_map *map) {
    const bool is_real = formula->source.fraction == REAL_FRACTION;
    if (is_real &&
        (formula->is_mean ? interpolate_reals(results, lows, highs, steps, count, *map, true)
                          : interpolate_reals(results, lows, highs, steps, count, *map, false))) {
        return;
    }
    const size_t size = formula->result.width == 64 ? 8 : 4;
    for (size_t i = 0; i < count; i++) {
        if (!is_real || !is_finite(((key_bits *)results)[i])) {
            const uint64_t bits = quantile_between(lows[i], highs[i], steps[i], formula, *map);
            gs_store_bits((char *)results + (i * size), size, bits >> (64 - (8 * size)));
        }
    }
}

static void interpolate(char *results, const gs_selection *selection, gs_quantile_steps given,
                        size_t count, const gs_quantile_formula *formula, const gs_key_map *map) {
    const key *lows = (const key *)selection->keys;
    const key *highs = selection->next_keys ? (const key *)selection->next_keys : lows;
    const size_t size = formula->result.width == 64 ? 8 : 4;
    double steps[STEPS_AT_ONCE];
    for (size_t i = 0; i < STEPS_AT_ONCE && !given.counts; i++) {
        steps[i] = given.by_count[0];
    }
    for (size_t first = 0; first < count; first += STEPS_AT_ONCE) {
        const size_t length = gs_min(count - first, STEPS_AT_ONCE);
        if (given.counts) {
            GS_UNROLLED_BY(4)
            for (size_t i = 0; i < length; i++) {
                steps[i] = given.by_count[given.counts[first + i]];
            }
        }
        interpolate_some(results + (first * size), lows + first, highs + first, steps, length,
                         formula, map);
    }
}

GS_SPECIALIZED void average_line(double *restrict results, const key *restrict less,
                                 const key *restrict not_greater, const int32_t *restrict counts,
                                 const uint8_t *restrict states, size_t length,
                                 gs_tie_weights weights) {
    const uint64_t missing = gs_missing(gs_format_of((gs_dtype){GS_FLOAT, 8, false}));
    for (size_t i = 0; i < length; i++) {
        // An integer that equals the filler has tied with the cells that do not count.
        const int32_t up_to = (int32_t)not_greater[i];
        const int32_t highest = counts && counts[i] < up_to ? counts[i] : up_to;
        const int32_t lowest = (int32_t)less[i] + 1;
        const int32_t halves = (lowest * (int32_t)weights.low) + (highest * (int32_t)weights.high);
        const uint64_t rank = gs_bits_of((double)halves / 2);
        const bool has_none = counts && (counts[i] == 0) | (states[i] != GS_CELL_COUNTS);
        results[i] = gs_real_with_bits(rank ^ ((rank ^ missing) & -(uint64_t)has_none));
    }
}

static void average_ranks(double *results, gs_standings found, const int32_t *counts,
                          const uint8_t *states, size_t length, gs_tie_weights weights) {
    const key *less = (const key *)found.less;
    const key *not_greater = (const key *)found.not_greater;
    if (counts) {
        average_line(results, less, not_greater, counts, states, length, weights);
    } else {
        average_line(results, less, not_greater, NULL, NULL, length, weights);
    }
}

static void blank(void *results, const int32_t *restrict counts, size_t count, int64_t missing) {
    key *restrict keys = results;
    for (size_t i = 0; i < count; i++) {
        keys[i] = counts[i] == 0 ? (key)missing : keys[i];
    }
}
