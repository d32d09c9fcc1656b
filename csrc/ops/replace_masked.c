#include "ops/replace_masked.h"

#include "common/region.h"

gs_status gs_check_replace_masked(const gs_call *call) {
    const gs_array *values = &call->inputs[GS_ROW_VALUES];
    const gs_array *mask = &call->inputs[GS_ROW_MASK];
    const gs_array *output = call->outputs;
    const gs_array *replacement = &call->parameters[GS_REPLACEMENT].array;
    GS_TRY(gs_require(call, values->ndim == 1 && mask->data && gs_is_mask_for(mask, values),
                      "1-D values and their mask"));
    GS_TRY(gs_require(call,
                      replacement->data && gs_size_of(replacement) == 1 &&
                          gs_same_kind_and_size(replacement, values),
                      "one replacement of the values' dtype"));
    return gs_require(call,
                      gs_same_shape(output, values) && gs_same_kind_and_size(output, values) &&
                          (output->shape[0] <= 1 || output->strides[0] == output->dtype.size),
                      "a dense output like the values");
}
