// The checks that operations have in common.
#include "ops/operation.h"

gs_status gs_require(const gs_call *call, bool holds, const char *requirement) {
    return holds ? GS_OK
                 : gs_fail(GS_INVALID_ARGUMENT, "%s needs %s", call->operation, requirement);
}

bool gs_same_shape(const gs_array *a, const gs_array *b) {
    bool agrees = a->ndim == b->ndim;
    for (int axis = 0; agrees && axis < a->ndim; axis++) {
        agrees = a->shape[axis] == b->shape[axis];
    }
    return agrees;
}

bool gs_is_mask_for(const gs_array *mask, const gs_array *array) {
    return !gs_is_present(mask) || (mask->dtype.size == 1 && gs_same_shape(mask, array));
}

static bool has_reduced_shape(const gs_call *call, const gs_array *output, size_t length) {
    const gs_array *values = &call->inputs[GS_ROW_VALUES];
    ptrdiff_t shape[GS_MAX_DIMS + 1] = {(ptrdiff_t)length};
    gs_array expected = {.ndim = 1, .shape = shape};
    for (int axis = 0; axis < values->ndim; axis++) {
        if (axis != call->axis) {
            shape[expected.ndim++] = values->shape[axis];
        } else if (gs_is_present(&call->offsets)) {
            shape[expected.ndim++] = call->offsets.shape[0] - 1;
        }
    }
    return gs_is_present(output) && gs_same_shape(output, &expected);
}

gs_status gs_check_reduction(const gs_call *call, const gs_array *output, size_t length) {
    const gs_array *values = &call->inputs[GS_ROW_VALUES];
    const gs_array *mask = &call->inputs[GS_ROW_MASK];
    GS_TRY(gs_require(call, gs_size_of(values) != 0, "at least one value"));
    GS_TRY(gs_require(call, gs_is_mask_for(mask, values) && !mask->buffer,
                      "its mask on the host, in the shape of the values"));
    return gs_require(call, has_reduced_shape(call, output, length), "an output for each row");
}

static bool lies_beside(const gs_array *array, const gs_array *first) {
    return first->buffer ? !array->data : !array->buffer;
}

static bool is_in_one_place(const gs_call *call) {
    bool agrees = lies_beside(&call->offsets, call->inputs);
    for (size_t i = 0; i < GS_MAX_INPUTS; i++) {
        agrees &= lies_beside(&call->inputs[i], call->inputs);
    }
    for (size_t i = 0; i < GS_MAX_OUTPUTS; i++) {
        agrees &= lies_beside(&call->outputs[i], call->inputs);
    }
    return agrees;
}

static gs_status check_rows(const gs_call *call) {
    const gs_array *values = &call->inputs[GS_ROW_VALUES];
    GS_TRY(gs_require(call, call->axis >= 0 && call->axis < values->ndim, "an axis of its input"));
    if (!gs_is_present(&call->offsets)) {
        return GS_OK;
    }
    GS_TRY(gs_require(call, values->ndim == 1 || !values->buffer,
                      "a resident input with offsets to be 1-D"));
    return gs_require(call, gs_offsets_end_at(&call->offsets, values->shape[call->axis]),
                      "offsets that end at the length of the axis");
}

gs_status gs_check_call(const gs_call *call, const gs_operation *operation) {
    GS_TRY(gs_require(call, gs_is_present(call->inputs), "an input"));
    GS_TRY(gs_require(call, is_in_one_place(call), "its arrays all on the host or all resident"));
    GS_TRY(gs_require(call, !call->inputs->buffer || operation->resident, "arrays on the host"));
    GS_TRY(operation->need == GS_NEEDS_NO_SORT ? GS_OK : check_rows(call));
    return operation->check(call);
}
