// The probabilities are sixteenths, so every position is exact. The Python tests compare each
// method's arithmetic with NumPy's; these check which elements it is given.
#include "cpu_operation.h"

#include "ops/quantiles.h"

static bool interpolates(gs_quantile_method method) {
    return method == GS_LINEAR || method == GS_MEDIAN;
}

static bool is_integer(gs_dtype dtype) {
    return dtype.kind == GS_SIGNED || dtype.kind == GS_UNSIGNED;
}

static void describe(operation_trial *s) {
    static const gs_quantile_method methods[] = {GS_LOWER, GS_HIGHER, GS_INVERTED_CDF, GS_LINEAR,
                                                 GS_MEDIAN};
    const gs_dtype float64 = {GS_FLOAT, 8, false};
    sort_case *spec = &s->arrays->spec;
    // No double holds what lies between 64-bit integers.
    const bool must_pick = is_integer(spec->dtype) && spec->dtype.size == 8;
    const gs_quantile_method method = methods[random_below(must_pick ? 3 : 5)];
    const size_t count = 1 + random_below(random_below(4) ? 2 : MAX_PROBABILITIES);
    for (size_t i = 0; i < count; i++) {
        s->probabilities[i] = (double)random_below(17) / 16;
    }
    const bool widens = is_integer(spec->dtype) && interpolates(method);
    const operand *result =
        add_output(s, widens ? float64 : spec->dtype, spec->output_layout, count, s->rows);
    static const ptrdiff_t stride = sizeof(double);
    spec->order.descending = false;
    s->probability_count = (ptrdiff_t)count;
    s->call.outputs[0] = result->array;
    s->call.parameters[0].integer = method;
    s->call.parameters[1].integer = random_below(3) != 0;
    s->call.parameters[2].array =
        (gs_array){(char *)s->probabilities, NULL, float64, 1, &s->probability_count, &stride};
    if (random_below(3) == 0) {
        add_mask(s);
    }
}

// In sixteenths.
static size_t position_of(gs_quantile_method method, double probability, size_t count) {
    const size_t q = (size_t)(probability * 16);
    const size_t linear = (count - 1) * q;
    switch (method) {
    case GS_LOWER:
        return linear / 16 * 16;
    case GS_HIGHER:
        return (linear + 15) / 16 * 16;
    case GS_INVERTED_CDF:
        return q ? ((count * q) - 1) / 16 * 16 : 0;
    case GS_MEDIAN:
        return (linear / 16 * 16) + (linear % 16 ? 8 : 0);
    default:
        return linear;
    }
}

static double value_of_integer(gs_dtype dtype, uint64_t bits) {
    const uint64_t sign = dtype.kind == GS_SIGNED ? UINT64_C(1) << ((8 * dtype.size) - 1) : 0;
    return (double)(int64_t)((bits ^ sign) - sign);
}

static void check_quantile(const operation_trial *s, uint64_t actual, const uint32_t *order,
                           size_t at) {
    const trial *t = s->arrays;
    const gs_dtype dtype = t->spec.dtype;
    const uint64_t low = t->original[order[at / 16]];
    const uint64_t high = t->original[order[(at + 15) / 16]];
    if (s->call.outputs->dtype.kind != dtype.kind) {
        const double a = value_of_integer(dtype, low);
        const double b = value_of_integer(dtype, high);
        CHECK(as_double(actual) == a + ((b - a) * (double)(at % 16) / 16));
    } else if (is_missing(t, actual)) {
        // Opposite infinities: they differ only in sign, and NaNs follow.
        CHECK((low ^ high) == UINT64_C(1) << ((8 * dtype.size) - 1) && is_missing(t, high + 1));
    } else {
        CHECK(compare_elements(t, low, actual) <= 0 && compare_elements(t, actual, high) <= 0);
    }
}

static void check_no_quantile(const operation_trial *s, uint64_t actual) {
    if (s->call.outputs->dtype.kind != s->arrays->spec.dtype.kind) {
        CHECK(as_double(actual) != as_double(actual));
    } else {
        CHECK(is_integer(s->arrays->spec.dtype) ? actual == 0 : is_missing(s->arrays, actual));
    }
}

// Returns whether the row has elements of which none counts.
static bool check_one_row(const operation_trial *s, size_t row) {
    const gs_quantiles wanted = gs_quantiles_of(&s->call);
    const size_t length = length_of_row(s, row);
    uint32_t *order = order_of_row(s, row);
    size_t count = 0;
    bool is_spoilt = false;
    for (size_t i = 0; i < length; i++) {
        const bool is_nan = is_missing(s->arrays, s->arrays->original[order[i]]);
        if (!is_masked(s, order[i]) && !(is_nan && wanted.skips_nan)) {
            order[count++] = order[i];
            is_spoilt |= is_nan;
        }
    }
    for (size_t i = 0; i < (size_t)s->outputs->shape[0]; i++) {
        const uint64_t actual = get(s->outputs, i, row);
        if (count == 0 || is_spoilt) {
            check_no_quantile(s, actual);
        } else {
            check_quantile(s, actual, order,
                           position_of(wanted.method, s->probabilities[i], count));
        }
    }
    free(order);
    return length != 0 && count == 0;
}

static void check(const operation_trial *s) {
    bool some_row_has_none = false;
    for (size_t row = 0; row < s->rows; row++) {
        some_row_has_none |= check_one_row(s, row);
    }
    CHECK((s->report != 0) == some_row_has_none);
}

const tested_operation quantiles = {
    {"quantiles", GS_NEEDS_GIVEN_RANKS, gs_check_quantiles, .host = gs_cpu_quantiles},
    describe,
    check};
