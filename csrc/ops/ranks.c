#include "ops/ranks.h"

gs_status gs_check_ranks(const gs_call *call) {
    const gs_array *ranks = call->outputs;
    GS_TRY(gs_require(call, gs_is_choice(&call->parameters[0], GS_ORDINAL_RANK), "a known method"));
    GS_TRY(gs_require(call, !gs_is_present(&call->inputs[GS_ROW_MASK]), "values without a mask"));
    return gs_require(call,
                      gs_same_shape(ranks, call->inputs) && ranks->dtype.kind == GS_FLOAT &&
                          ranks->dtype.size == sizeof(double),
                      "a float64 output in the shape of its input");
}
