// A request's quantiles, in the form that common/quantile.h takes.
#pragma once

#include "common/quantile.h"
#include "gpusort.h"

gs_format gs_format_of(gs_dtype dtype);
gs_recipe gs_recipe_for(const gs_request *request);

static inline size_t gs_quantile_count(const gs_request *request) {
    return (size_t)request->step.result.shape[0];
}

// Writes one for each quantile.
void gs_list_probabilities(gs_probability *list, const gs_request *request);
