#include "ops/sort_tuples.h"

static bool is_dense_list(const gs_array *output, ptrdiff_t length, ptrdiff_t size) {
    return gs_is_present(output) && output->ndim == 1 && output->shape[0] == length &&
           output->dtype.size == size && (output->strides[0] == size || length <= 1) &&
           (uintptr_t)output->data % (size_t)size == 0;
}

gs_status gs_check_sort_tuples(const gs_call *call) {
    const gs_array *tuples = call->inputs;
    const gs_dtype dtype = tuples->dtype;
    GS_TRY(gs_require(call,
                      tuples->data && tuples->ndim == 2 && !dtype.swapped &&
                          (tuples->strides[1] == dtype.size || tuples->shape[1] <= 1),
                      "a host matrix in native byte order, with dense rows"));
    return gs_require(call,
                      is_dense_list(&call->outputs[GS_TUPLES_ORDER], tuples->shape[0], 8) &&
                          is_dense_list(&call->outputs[GS_TUPLES_STARTS], tuples->shape[0], 1),
                      "dense outputs with an element for each tuple");
}
