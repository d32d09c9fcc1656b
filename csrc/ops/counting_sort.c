#include "ops/counting_sort.h"

static bool is_dense(const gs_array *array, size_t element_size) {
    return array->ndim == 1 && array->dtype.size == element_size && !array->dtype.swapped &&
           (array->shape[0] <= 1 || array->strides[0] == (ptrdiff_t)element_size) &&
           (array->shape[0] == 0 || (uintptr_t)array->data % element_size == 0);
}

gs_status gs_check_counting_sort(const gs_call *call) {
    const gs_array *codes = &call->inputs[GS_COUNTING_CODES];
    const gs_array *source = &call->inputs[GS_COUNTING_SOURCE];
    const gs_array *counts = &call->outputs[GS_COUNTING_COUNTS];
    const gs_array *target = &call->outputs[GS_COUNTING_TARGET];
    GS_TRY(gs_require(call, codes->data && is_dense(codes, sizeof(uint32_t)), "dense host codes"));
    GS_TRY(gs_require(call, is_dense(counts, sizeof(ptrdiff_t)) && counts->shape[0] > 0,
                      "room for at least one count"));
    const size_t size = gs_is_present(source) ? source->dtype.size : sizeof(ptrdiff_t);
    const bool source_fits =
        !gs_is_present(source) || (is_dense(source, size) && gs_same_shape(source, codes));
    const bool target_fits =
        !gs_is_present(target) || (is_dense(target, size) && gs_same_shape(target, codes));
    const bool undoes = call->parameters[GS_COUNTING_UNDOES].integer != 0;
    GS_TRY(gs_require(call, !undoes || gs_is_present(source), "a source to put back"));
    return gs_require(call, source_fits && target_fits, "one dense element for each code");
}
