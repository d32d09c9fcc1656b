#include "common/rows.h"

#include "common/region.h"

static ptrdiff_t stride_of(const gs_array *array, int axis) {
    return array->data ? array->strides[axis] : 0;
}

static void append_axis(gs_rows *rows, const gs_operand_source *sources, size_t count, int axis) {
    const ptrdiff_t extent = sources->array->shape[axis];
    int last = rows->ndim - 1;
    bool continues_last = true;
    for (const gs_operand_source *s = sources; s < sources + count; s++) {
        continues_last &= s->operand->strides[last] == extent * stride_of(s->array, axis);
    }
    if (rows->shape[last] != 1 && !continues_last) {
        last = rows->ndim++;
        rows->shape[last] = 1;
    }
    rows->count *= (size_t)extent;
    rows->shape[last] *= (size_t)extent;
    for (const gs_operand_source *s = sources; s < sources + count; s++) {
        s->operand->strides[last] = stride_of(s->array, axis);
    }
}

void gs_find_rows(gs_rows *rows, const gs_operand_source *sources, size_t count, int axis) {
    const gs_array *input = sources->array;
    rows->count = 1;
    rows->length = (size_t)input->shape[axis];
    rows->ndim = 1;
    rows->shape[0] = 1;
    for (const gs_operand_source *s = sources; s < sources + count; s++) {
        s->operand->data = s->array->data;
        s->operand->dtype = s->array->dtype;
        s->operand->element_stride = stride_of(s->array, axis);
        s->operand->strides[0] = 0;
    }

    int axes[GS_MAX_DIMS];
    gs_axes_in_memory_order(input, axes);
    for (int i = 0; i < input->ndim; i++) {
        if (axes[i] != axis && input->shape[axes[i]] != 1) {
            append_axis(rows, sources, count, axes[i]);
        }
    }
}

void gs_rows_from_request(gs_rows *rows, const gs_request *request, gs_cancel *cancel) {
    rows->keep = (size_t)gs_output_of(request)->shape[request->axis];
    rows->first_index = 0;
    rows->carried_count = request->carried_count;
    rows->order = request->order;
    rows->order.stable |= request->indices.data || request->carried_count;
    rows->cancel = cancel;

    gs_operand_source sources[3 + (2 * GS_MAX_CARRIED)] = {{&rows->input, &request->input},
                                                           {&rows->values, &request->values},
                                                           {&rows->indices, &request->indices}};
    size_t count = 3;
    for (size_t i = 0; i < request->carried_count; i++) {
        sources[count++] = (gs_operand_source){&rows->carried[2 * i], &request->carried[i].input};
        sources[count++] =
            (gs_operand_source){&rows->carried[(2 * i) + 1], &request->carried[i].output};
    }
    gs_find_rows(rows, sources, count, request->axis);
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
