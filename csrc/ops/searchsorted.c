#include "ops/searchsorted.h"

// Whether `array` has rows of `length` along `axis`, and broadcasts to `output` on the other axes.
static bool broadcasts(const gs_array *array, const gs_array *output, int axis, ptrdiff_t length) {
    bool fits = array->ndim == output->ndim && array->shape[axis] == length;
    for (int i = 0; fits && i < output->ndim; i++) {
        fits = i == axis || array->shape[i] == 1 || array->shape[i] == output->shape[i];
    }
    return fits;
}

static bool is_int64(gs_dtype dtype) {
    return dtype.kind == GS_SIGNED && dtype.size == sizeof(int64_t) && !dtype.swapped;
}

static bool limits_fit(const gs_array *limits, const gs_array *sorted, int axis) {
    bool fits = is_int64(limits->dtype) && limits->ndim == sorted->ndim;
    for (int i = 0; fits && i < sorted->ndim; i++) {
        fits = limits->shape[i] == (i == axis ? 2 : sorted->shape[i]);
    }
    return fits;
}

gs_status gs_check_searchsorted(const gs_call *call) {
    const gs_array *sorted = &call->inputs[GS_SEARCH_SORTED];
    const gs_array *queries = &call->inputs[GS_SEARCH_QUERIES];
    const gs_array *sorter = &call->inputs[GS_SEARCH_SORTER];
    const gs_array *limits = &call->inputs[GS_SEARCH_LIMITS];
    const gs_array *output = call->outputs;
    const int axis = call->axis;
    GS_TRY(gs_require(call, gs_is_present(queries) && gs_same_kind_and_size(sorted, queries),
                      "queries of the sorted rows' dtype"));
    GS_TRY(gs_require(call, gs_is_present(output) && is_int64(output->dtype), "an int64 output"));
    GS_TRY(gs_require(call,
                      axis >= 0 && axis < output->ndim && sorted->ndim == output->ndim &&
                          !gs_is_present(&call->offsets),
                      "rows along an axis that all its arrays have"));
    GS_TRY(gs_require(call,
                      broadcasts(sorted, output, axis, sorted->shape[axis]) &&
                          broadcasts(queries, output, axis, output->shape[axis]),
                      "inputs that broadcast to its output"));
    const bool has_integers = sorter->dtype.kind == GS_SIGNED || sorter->dtype.kind == GS_UNSIGNED;
    GS_TRY(gs_require(call,
                      !gs_is_present(sorter) || (has_integers && gs_same_shape(sorter, sorted)),
                      "a sorter of integers, in the shape of the rows"));
    return gs_require(call, !gs_is_present(limits) || limits_fit(limits, sorted, axis),
                      "two int64 limits for each row");
}
