// "quantiles": NumPy's quantiles and medians of each row.
//
// Inputs      The values, and optionally a mask.
// Output      A reduction (see gs_check_reduction) with one number for each probability. It holds
//             floats no narrower than the values'; or their times; or integers no narrower than
//             theirs, if every quantile falls on an element. A row with no quantile gives NaN, NaT
//             or 0.
// Parameters  The fields of gs_quantiles, in order.
// Report      Not zero if some row has elements, but none that counts.
#pragma once

#include "common/quantile.h"
#include "ops/operation.h"

// NumPy's, of which the first nine are Hyndman and Fan's.
typedef enum gs_quantile_method {
    GS_INVERTED_CDF,
    GS_AVERAGED_INVERTED_CDF,
    GS_CLOSEST_OBSERVATION,
    GS_INTERPOLATED_INVERTED_CDF,
    GS_HAZEN,
    GS_WEIBULL,
    GS_LINEAR,
    GS_MEDIAN_UNBIASED,
    GS_NORMAL_UNBIASED,
    GS_LOWER,
    GS_HIGHER,
    GS_MIDPOINT,
    GS_NEAREST,
    GS_MEDIAN, // GS_MIDPOINT, rounded as a mean is.
} gs_quantile_method;

typedef struct gs_quantiles {
    gs_quantile_method method;
    bool skips_nan; // NaN and NaT do not count. Otherwise their row has no quantile.
    // A 1-D host array of floats from 0 to 1. As in NumPy, their dtype sets the precision in which
    // positions are computed.
    gs_array probabilities;
} gs_quantiles;

static inline gs_quantiles gs_quantiles_of(const gs_call *call) {
    const gs_parameter *given = call->parameters;
    return (gs_quantiles){(gs_quantile_method)given[0].integer, given[1].integer, given[2].array};
}

static inline size_t gs_quantile_count(const gs_quantiles *quantiles) {
    return (size_t)quantiles->probabilities.shape[0];
}

gs_check_function gs_check_quantiles;
gs_run_function gs_cpu_quantiles, gs_resident_quantiles;

// These two put the parameters in the form that common/quantile.h computes with.
gs_quantile_formula gs_formula_for(const gs_quantiles *quantiles, gs_dtype values, gs_dtype result);
gs_probability gs_probability_at(const gs_quantiles *quantiles, size_t number);

// All the probabilities, in a list that the caller frees.
gs_status gs_list_probabilities(const gs_quantiles *quantiles, gs_probability **list);
