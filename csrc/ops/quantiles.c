#include "ops/quantiles.h"

#include "common/elements.h"
#include "common/keys.h"

#include <stdlib.h>

// A method's position in a row of n elements, counted from 0, is
//
//     (n - shortening) * q + (addend + slope * q) + last_addend
typedef struct method {
    uint32_t rule;
    uint32_t shortening;
    double addend;
    double slope;
    double last_addend;
} method;

// Hyndman and Fan, "Sample Quantiles in Statistical Packages" (1996). Their continuous methods
// have an addend of alpha, and a slope of 1 - alpha - beta.
static const method methods[] = {
    [GS_INVERTED_CDF] = {GS_ROUND_UP, 0, -1, 0, 0},
    [GS_AVERAGED_INVERTED_CDF] = {GS_UP_OR_HALFWAY, 0, -1, 0, 0},
    [GS_CLOSEST_OBSERVATION] = {GS_NEXT_OR_ODD, 0, -1, 0, -0.5},
    [GS_INTERPOLATED_INVERTED_CDF] = {GS_INTERPOLATE, 0, 0, 0, -1},
    [GS_HAZEN] = {GS_INTERPOLATE, 0, 0.5, 0, -1},
    [GS_WEIBULL] = {GS_INTERPOLATE, 0, 0, 1, -1},
    [GS_LINEAR] = {GS_INTERPOLATE, 1, 0, 0, 0},
    [GS_MEDIAN_UNBIASED] = {GS_INTERPOLATE, 0, 1.0 / 3, 1 - (1.0 / 3) - (1.0 / 3), -1},
    [GS_NORMAL_UNBIASED] = {GS_INTERPOLATE, 0, 0.375, 0.25, -1},
    [GS_LOWER] = {GS_ROUND_DOWN, 1, 0, 0, 0},
    [GS_HIGHER] = {GS_ROUND_UP, 1, 0, 0, 0},
    [GS_MIDPOINT] = {GS_HALFWAY, 1, 0, 0, 0},
    [GS_NEAREST] = {GS_ROUND_TO_EVEN, 1, 0, 0, 0},
    [GS_MEDIAN] = {GS_HALFWAY, 1, 0, 0, 0},
};

gs_status gs_check_quantiles(const gs_call *call) {
    const gs_quantiles quantiles = gs_quantiles_of(call);
    const gs_array *q = &quantiles.probabilities;
    GS_TRY(gs_require(call, gs_is_choice(&call->parameters[0], GS_MEDIAN), "a known method"));
    GS_TRY(gs_require(call, q->data && q->ndim == 1 && gs_is_float(q->dtype),
                      "a 1-D array of floats for its probabilities"));
    return gs_check_reduction(call, call->outputs, gs_quantile_count(&quantiles));
}

gs_quantile_formula gs_formula_for(const gs_quantiles *quantiles, gs_dtype values,
                                   gs_dtype result) {
    const method *chosen = &methods[quantiles->method];
    return (gs_quantile_formula){
        .source = gs_format_of(values),
        .result = gs_format_of(result),
        .positions = gs_format_of(quantiles->probabilities.dtype),
        .last_addend = chosen->last_addend,
        .shortening = chosen->shortening,
        .rule = chosen->rule,
        .is_mean = quantiles->method == GS_MEDIAN,
        .skips_nan = quantiles->skips_nan,
    };
}

static double q_at(const gs_array *probabilities, size_t number) {
    const gs_dtype dtype = probabilities->dtype;
    const char *element = probabilities->data + ((ptrdiff_t)number * probabilities->strides[0]);
    const uint64_t bits = gs_reorder_bytes(gs_load_bits(element, dtype.size), dtype);
    return gs_value_of(bits << (64 - (8 * dtype.size)), gs_format_of(dtype));
}

gs_probability gs_probability_at(const gs_quantiles *quantiles, size_t number) {
    const method *chosen = &methods[quantiles->method];
    const gs_format precision = gs_format_of(quantiles->probabilities.dtype);
    const double q = q_at(&quantiles->probabilities, number);
    const double rise = gs_rounded(q * gs_rounded(chosen->slope, precision), precision);
    return (gs_probability){
        .q = q,
        .addend = gs_rounded(gs_rounded(chosen->addend, precision) + rise, precision),
        .wide_addend = chosen->addend + (q * chosen->slope),
    };
}

gs_status gs_list_probabilities(const gs_quantiles *quantiles, gs_probability **list) {
    const size_t count = gs_quantile_count(quantiles);
    *list = calloc(count, sizeof **list);
    if (!*list) {
        return gs_fail(GS_OUT_OF_MEMORY, "unable to allocate %zu probabilities", count);
    }
    for (size_t i = 0; i < count; i++) {
        (*list)[i] = gs_probability_at(quantiles, i);
    }
    return GS_OK;
}
