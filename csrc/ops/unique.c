#include "ops/unique.h"

static bool is_index_output(const gs_array *output, const gs_array *input) {
    return gs_same_shape(output, input) && output->dtype.size == sizeof(ptrdiff_t) &&
           (output->strides[0] == sizeof(ptrdiff_t) || input->shape[0] <= 1);
}

gs_status gs_check_unique(const gs_call *call) {
    const gs_array *input = call->inputs;
    const gs_array *values = &call->outputs[GS_UNIQUE_VALUES];
    GS_TRY(gs_require(call,
                      input->ndim == 1 && !gs_is_present(&call->offsets) &&
                          !gs_is_present(&call->inputs[GS_ROW_MASK]),
                      "a 1-D input without offsets or a mask"));
    bool fits = gs_same_shape(values, input) && values->dtype.size == input->dtype.size;
    for (size_t i = GS_UNIQUE_FIRST_INDICES; i <= GS_UNIQUE_COUNTS; i++) {
        fits &= !gs_is_present(&call->outputs[i]) || is_index_output(&call->outputs[i], input);
    }
    return gs_require(call, fits, "outputs as long as its input");
}
