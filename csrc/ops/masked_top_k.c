#include "ops/masked_top_k.h"

static bool is_shortened(const gs_array *output, const gs_array *values, int axis) {
    bool agrees = output->data && output->ndim == values->ndim;
    for (int i = 0; agrees && i < values->ndim; i++) {
        agrees =
            i == axis ? output->shape[i] <= values->shape[i] : output->shape[i] == values->shape[i];
    }
    return agrees;
}

gs_status gs_check_masked_top_k(const gs_call *call) {
    const gs_array *values = &call->inputs[GS_ROW_VALUES];
    const gs_array *mask = &call->inputs[GS_ROW_MASK];
    const gs_array *indices = &call->outputs[GS_TOP_K_INDICES];
    const gs_array *kept_mask = &call->outputs[GS_TOP_K_MASK];
    GS_TRY(gs_require(call, !gs_is_present(&call->offsets), "rows of one length"));
    GS_TRY(gs_require(call, mask->data && gs_is_mask_for(mask, values), "a mask of the values"));
    GS_TRY(gs_require(
        call, is_shortened(indices, values, call->axis) && indices->dtype.size == sizeof(ptrdiff_t),
        "indices for the start of each row"));
    return gs_require(call, kept_mask->data && gs_is_mask_for(kept_mask, indices),
                      "a mask for the indices");
}
