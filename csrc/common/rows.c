#include "common/rows.h"

#include "common/region.h"

static void start_operand(gs_operand *operand, const gs_array *array, int axis) {
    operand->data = array->data;
    operand->dtype = array->dtype;
    operand->step = array->data ? array->strides[axis] : 0;
    operand->strides[0] = 0;
}

static ptrdiff_t stride_of(const gs_array *array, int axis) {
    return array->data ? array->strides[axis] : 0;
}

static void append_axis(gs_rows *rows, const gs_request *request, int axis) {
    const ptrdiff_t extent = request->input.shape[axis];
    const ptrdiff_t input = stride_of(&request->input, axis);
    const ptrdiff_t values = stride_of(&request->values, axis);
    const ptrdiff_t indices = stride_of(&request->indices, axis);

    int last = rows->ndim - 1;
    const bool continues_last = rows->input.strides[last] == extent * input &&
                                rows->values.strides[last] == extent * values &&
                                rows->indices.strides[last] == extent * indices;
    if (rows->shape[last] != 1 && !continues_last) {
        last = rows->ndim++;
        rows->shape[last] = 1;
    }
    rows->count *= (size_t)extent;
    rows->shape[last] *= (size_t)extent;
    rows->input.strides[last] = input;
    rows->values.strides[last] = values;
    rows->indices.strides[last] = indices;
}

void gs_rows_from_request(gs_rows *rows, const gs_request *request, gs_cancel *cancel) {
    const gs_array *input = &request->input;
    rows->count = 1;
    rows->length = (size_t)input->shape[request->axis];
    rows->keep = (size_t)gs_output_of(request)->shape[request->axis];
    rows->ndim = 1;
    rows->shape[0] = 1;
    rows->order = request->order;
    rows->order.stable |= request->indices.data != NULL;
    rows->cancel = cancel;
    start_operand(&rows->input, input, request->axis);
    start_operand(&rows->values, &request->values, request->axis);
    start_operand(&rows->indices, &request->indices, request->axis);

    int axes[GS_MAX_DIMS];
    gs_axes_in_memory_order(input, axes);
    for (int i = 0; i < input->ndim; i++) {
        if (axes[i] != request->axis && input->shape[axes[i]] != 1) {
            append_axis(rows, request, axes[i]);
        }
    }
}

static char *row_start(const gs_rows *rows, const gs_operand *operand, size_t row) {
    if (!operand->data) {
        return NULL;
    }
    return operand->data + gs_offset_of(rows->ndim, rows->shape, operand->strides, row);
}

gs_row gs_row_at(const gs_rows *rows, size_t row) {
    return (gs_row){
        .input = row_start(rows, &rows->input, row),
        .values = row_start(rows, &rows->values, row),
        .indices = row_start(rows, &rows->indices, row),
    };
}
