#include "ops/weighted_quantiles.h"

gs_status gs_check_weighted_quantiles(const gs_call *call) {
    const gs_array *weights = &call->inputs[GS_ROW_WEIGHTS];
    const gs_dtype dtype = weights->dtype;
    const bool is_number = dtype.kind == GS_SIGNED || dtype.kind == GS_UNSIGNED ||
                           (dtype.kind == GS_FLOAT && dtype.size >= sizeof(float));
    GS_TRY(gs_require(call, gs_is_present(weights) && gs_same_shape(weights, call->inputs),
                      "weights in the shape of the values"));
    GS_TRY(gs_require(call, is_number && !dtype.swapped,
                      "weights that are native integers, float32 or float64"));
    return gs_check_quantiles(call);
}
