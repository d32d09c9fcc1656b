#include "ops/quantile_lookup.h"

#include "common/keys.h"

gs_status gs_check_quantile_lookup(const gs_call *call) {
    const gs_array q = gs_quantiles_of(call).probabilities;
    const gs_array *elements = &call->inputs[0];
    const gs_array *result = &call->outputs[0];
    const gs_array *ranks = &call->outputs[1];
    GS_TRY(gs_require(call, gs_is_choice(&call->parameters[0], GS_MEDIAN), "a known method"));
    GS_TRY(gs_require(call, q.data && q.ndim == 1 && gs_is_float(q.dtype),
                      "a 1-D array of floats for its probabilities"));
    GS_TRY(gs_require(call, call->parameters[GS_LOOKUP_COUNT].integer > 0, "a positive count"));
    GS_TRY(gs_require(call,
                      elements->ndim == 2 && elements->shape[0] == q.shape[0] &&
                          elements->shape[1] == 2 && result->data && gs_same_shape(result, &q),
                      "two elements and one result for each probability"));
    return gs_require(call, ranks->data && gs_same_shape(ranks, elements) && ranks->dtype.size == 8,
                      "an 8-byte rank for each element");
}
