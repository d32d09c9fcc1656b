#include "ops/median_abs_deviation.h"

#include "common/keys.h"

gs_status gs_check_median_abs_deviation(const gs_call *call) {
    const double scale = call->parameters[GS_MAD_SCALE].real;
    GS_TRY(gs_require(call, call->inputs->dtype.kind != GS_TIME, "numbers, not times"));
    GS_TRY(gs_require(call, isfinite(scale) && scale != 0, "a scale that is finite and not zero"));
    GS_TRY(gs_require(call, gs_is_float(call->outputs->dtype), "an output of floats"));
    return gs_check_reduction(call, call->outputs, 1);
}
