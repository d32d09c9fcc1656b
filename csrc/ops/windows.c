#include "ops/windows.h"

#include "common/keys.h"

#include <assert.h>

enum {
    STATISTIC,
    AXES,
    FOOTPRINT,
    CONSTANT,
    SKIPS_NAN,
    MIN_COUNT,
    FIRST_OWN,
    SECOND_OWN,
};

enum {
    AXIS_FIELDS = 3
};

void gs_read_windows(gs_windows *windows, const gs_call *call) {
    const gs_parameter *given = call->parameters;
    assert(gs_is_choice(&given[STATISTIC], GS_RANK_OF_ELEMENT));
    *windows = (gs_windows){
        .statistic = (gs_window_statistic)given[STATISTIC].integer,
        .footprint = (const uint8_t *)given[FOOTPRINT].array.data,
        .constant = (uint64_t)given[CONSTANT].integer,
        .mask = call->inputs[1],
        .skips_nan = given[SKIPS_NAN].integer,
        .min_count = (size_t)given[MIN_COUNT].integer,
        .rank = (size_t)given[FIRST_OWN].integer,
        .percentile = given[FIRST_OWN].real,
        .quantiles = {(gs_quantile_method)given[FIRST_OWN].integer, true, given[SECOND_OWN].array},
        .rank_method = (gs_rank_method)given[FIRST_OWN].integer,
        .descending = given[SECOND_OWN].integer,
    };
    for (int axis = 0; axis < call->inputs[0].ndim; axis++) {
        int64_t fields[AXIS_FIELDS];
        memcpy(fields, given[AXES].array.data + ((size_t)axis * sizeof fields), sizeof fields);
        windows->axes[axis] =
            (gs_window_axis){(size_t)fields[0], (size_t)fields[1], (gs_border)fields[2]};
    }
}

// Whether a host array is 1-D and holds `count` elements of `size` bytes back to back.
static bool is_list(const gs_array *array, size_t count, size_t size) {
    return array->data && array->ndim == 1 && (size_t)array->shape[0] == count &&
           array->dtype.size == size && !array->dtype.swapped &&
           (count == 1 || array->strides[0] == (ptrdiff_t)size);
}

static gs_status check_window(const gs_call *call, const gs_windows *windows) {
    size_t cells = 1;
    for (const gs_window_axis *own = windows->axes; own < windows->axes + call->inputs[0].ndim;
         own++) {
        GS_TRY(gs_require(call, own->before < own->size && own->border <= GS_BORDER_CUT_OFF,
                          "a window that holds its origin, and known borders"));
        GS_TRY(gs_require(call, own->size <= GS_MAX_WINDOW_CELLS / cells,
                          "a window of at most 2^24 cells"));
        cells *= own->size;
    }
    if (!windows->footprint) {
        return GS_OK;
    }
    GS_TRY(gs_require(call, is_list(&call->parameters[FOOTPRINT].array, cells, 1),
                      "a flat footprint with a byte for each cell"));
    while (cells > 0 && windows->footprint[cells - 1] == 0) {
        cells--;
    }
    return gs_require(call, cells > 0, "a footprint that marks a cell");
}

static gs_status check_filter(const gs_call *call, const gs_windows *windows) {
    const gs_array *input = call->inputs;
    const gs_array *result = call->outputs;
    GS_TRY(gs_require(call,
                      windows->statistic == GS_ELEMENT_AT_RANK ||
                          (windows->percentile >= 0 && windows->percentile <= 100),
                      "a percentile from 0 to 100"));
    return gs_require(call,
                      gs_same_shape(result, input) && result->dtype.kind == input->dtype.kind &&
                          result->dtype.size == input->dtype.size,
                      "an output like its input");
}

static gs_status check_rolling_window(const gs_call *call, const gs_windows *windows) {
    int filtered_axes = 0;
    bool is_rolling = !windows->footprint;
    for (int axis = 0; axis < call->inputs[0].ndim; axis++) {
        const gs_window_axis *own = &windows->axes[axis];
        filtered_axes += own->size > 1;
        is_rolling &= own->size == 1 || own->border == GS_BORDER_CUT_OFF;
        is_rolling &= windows->statistic != GS_RANK_OF_ELEMENT || own->before == own->size - 1;
    }
    return gs_require(call, is_rolling && filtered_axes <= 1 && windows->skips_nan,
                      "a rolling window for a rolling statistic");
}

static bool is_float64(gs_dtype dtype) {
    return dtype.kind == GS_FLOAT && dtype.size == sizeof(double);
}

static gs_status check_quantiles(const gs_call *call, const gs_windows *windows) {
    const gs_array *q = &windows->quantiles.probabilities;
    const gs_dtype values = call->inputs[0].dtype;
    const gs_array *result = call->outputs;
    GS_TRY(
        gs_require(call, gs_is_choice(&call->parameters[FIRST_OWN], GS_MEDIAN), "a known method"));
    GS_TRY(gs_require(call, q->data && q->ndim == 1 && is_float64(q->dtype),
                      "a 1-D array of float64 for its probabilities"));
    GS_TRY(gs_require(call, result->ndim > 1 && result->shape[0] == q->shape[0],
                      "an output with an axis for its probabilities"));
    gs_array each = *result;
    each.ndim--;
    each.shape++;
    const bool keeps_dtype = gs_is_float(values) || values.kind == GS_TIME;
    const bool has_dtype = keeps_dtype
                               ? each.dtype.kind == values.kind && each.dtype.size == values.size
                               : is_float64(each.dtype);
    return gs_require(call, gs_same_shape(&each, call->inputs) && has_dtype,
                      "quantiles in the shape of its input, as its floats or times, or as float64");
}

static gs_status check_ranks(const gs_call *call) {
    GS_TRY(gs_require(call, gs_is_choice(&call->parameters[FIRST_OWN], GS_MAX_RANK),
                      "the method average, min or max"));
    return gs_require(
        call, gs_same_shape(call->outputs, call->inputs) && is_float64(call->outputs->dtype),
        "a float64 output in the shape of its input");
}

gs_status gs_check_windows(const gs_call *call) {
    const gs_parameter *given = call->parameters;
    const gs_array *input = &call->inputs[0];
    const gs_array *mask = &call->inputs[1];
    GS_TRY(
        gs_require(call, gs_is_choice(&given[STATISTIC], GS_RANK_OF_ELEMENT), "a known statistic"));
    GS_TRY(
        gs_require(call,
                   input->ndim > 0 && is_list(&given[AXES].array, AXIS_FIELDS * (size_t)input->ndim,
                                              sizeof(int64_t)),
                   "three numbers for each axis of its input, which has at least one"));
    GS_TRY(gs_require(call, gs_is_mask_for(mask, input) && !mask->buffer,
                      "a mask on the host, in the shape of its input"));
    GS_TRY(gs_require(call, given[MIN_COUNT].integer > 0, "a least count from 1"));
    GS_TRY(gs_require(call, gs_is_present(call->outputs) && !gs_is_present(&call->offsets),
                      "an output, and no offsets"));
    gs_windows windows;
    gs_read_windows(&windows, call);
    GS_TRY(check_window(call, &windows));
    if (windows.statistic < GS_WINDOW_QUANTILES) {
        return check_filter(call, &windows);
    }
    GS_TRY(check_rolling_window(call, &windows));
    return windows.statistic == GS_WINDOW_QUANTILES ? check_quantiles(call, &windows)
                                                    : check_ranks(call);
}
