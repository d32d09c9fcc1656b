#include "ops/quantiles.h"

#include "common/keys.h"

// In a row of n, counted from 0:  (n - shortening) * q + (addend + slope * q) + last_addend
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

gs_format gs_format_of(gs_dtype dtype) {
    return (gs_format){
        .width = 8U * dtype.size,
        .fraction = gs_is_float(dtype) ? gs_fraction_bits(dtype) : 0,
        .is_signed = dtype.kind != GS_UNSIGNED,
        .is_time = dtype.kind == GS_TIME,
    };
}

gs_recipe gs_recipe_for(const gs_request *request) {
    const gs_quantiles *quantiles = &request->step.quantiles;
    const method *chosen = &methods[quantiles->method];
    return (gs_recipe){
        .source = gs_format_of(request->input.dtype),
        .result = gs_format_of(request->step.result.dtype),
        .positions = gs_format_of(quantiles->precision),
        .last_addend = chosen->last_addend,
        .shortening = chosen->shortening,
        .rule = chosen->rule,
        .is_mean = quantiles->method == GS_MEDIAN,
        .skips_nan = quantiles->skips_nan,
    };
}

void gs_list_probabilities(gs_probability *list, const gs_request *request) {
    const gs_quantiles *quantiles = &request->step.quantiles;
    const method *chosen = &methods[quantiles->method];
    const gs_format precision = gs_format_of(quantiles->precision);
    for (size_t i = 0; i < gs_quantile_count(request); i++) {
        const double q = quantiles->probabilities[i];
        const double rise = gs_rounded(q * gs_rounded(chosen->slope, precision), precision);
        list[i] = (gs_probability){
            .q = q,
            .addend = gs_rounded(gs_rounded(chosen->addend, precision) + rise, precision),
            .wide_addend = chosen->addend + (q * chosen->slope),
        };
    }
}
