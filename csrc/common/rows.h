// A sort request seen as rows: the form in which the backends receive it.
#pragma once

#include "system/cancel.h"

enum {
    GS_MAX_CARRIED = 4
};

typedef struct gs_operand {
    char *data; // Null for an output that is not wanted.
    gs_dtype dtype;
    ptrdiff_t element_stride; // Bytes from one element of a row to the next.
    ptrdiff_t strides[GS_MAX_DIMS];
} gs_operand;

// `shape` and `strides` describe the axes that are not sorted, merged where every operand allows,
// in falling order of the input's strides: consecutive rows are neighbours in memory.
// There is at least one such axis.
typedef struct gs_rows {
    size_t count;
    size_t length;      // Elements in a row of the input.
    size_t keep;        // Elements in a row of the outputs.
    size_t first_index; // Of a row's first element. Only the CPU backend takes any but 0.
    int ndim;
    size_t shape[GS_MAX_DIMS];
    gs_operand input;
    gs_operand values;
    gs_operand indices;
    size_t carried_count;
    gs_operand carried[2 * GS_MAX_CARRIED]; // Each input, then its output.
    gs_order order;
    gs_cancel *cancel;
} gs_rows;

// Where one row starts in each operand.
typedef struct gs_row {
    const char *input;
    char *values;
    char *indices;
} gs_row;

static inline bool gs_is_present(const gs_array *array) {
    return array->data || array->buffer;
}

// Only the device can read resident offsets, so it checks their end itself.
static inline bool gs_offsets_end_at(const gs_array *offsets, ptrdiff_t length) {
    return offsets->ndim == 1 && offsets->shape[0] > 0 &&
           (offsets->buffer || ((const ptrdiff_t *)offsets->data)[offsets->shape[0] - 1] == length);
}

// One that has the shape of all the outputs.
static inline const gs_array *gs_output_of(const gs_request *request) {
    return gs_is_present(&request->values) ? &request->values : &request->indices;
}

// An operand to be filled in, and the array that it is to describe.
typedef struct gs_operand_source {
    gs_operand *operand;
    const gs_array *array;
} gs_operand_source;

// Sets the `count`, `length`, `ndim` and `shape` of the rows along `axis` of the first source, and
// fills in every source's operand. Of the other arrays, only the data, dtype and strides are read.
void gs_find_rows(gs_rows *rows, const gs_operand_source *sources, size_t count, int axis);

// The request has at most GS_MAX_CARRIED carried arrays.
void gs_rows_from_request(gs_rows *rows, const gs_request *request, gs_cancel *cancel);

static inline char *gs_element_of(const gs_operand *operand, ptrdiff_t position) {
    return operand->data ? operand->data + (position * operand->element_stride) : NULL;
}

gs_row gs_row_at(const gs_rows *rows, size_t row);

static inline bool gs_rows_in_place(const gs_rows *rows) {
    return rows->values.data == rows->input.data;
}
