#include "ops/isin.h"

gs_status gs_check_isin(const gs_call *call) {
    const gs_array *elements = &call->inputs[GS_ISIN_ELEMENTS];
    const gs_array *members = &call->inputs[GS_ISIN_MEMBERS];
    GS_TRY(gs_require(call,
                      elements->ndim == 1 && members->ndim == 1 && members->shape[0] != 0 &&
                          gs_same_kind_and_size(elements, members),
                      "1-D elements, and at least one member of their dtype"));
    return gs_require(call,
                      gs_same_shape(call->outputs, elements) && call->outputs->dtype.size == 1,
                      "an output with a byte for each element");
}
