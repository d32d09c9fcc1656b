// Sorts host arrays of any size: in batches of rows, or in pieces that the CPU joins when a single
// row is more than the device can hold.
#include "cpu/cpu.h"
#include "vulkan/transfer/batches.h"

// Dense host arrays that hold one row's sorted pieces.
typedef struct pieces {
    size_t length; // Of each but the last.
    char *values;
    uint32_t *indices; // Null if none are wanted.
} pieces;

// Describes `count` pieces of `length`, from element `first` of `row`, as rows of their own.
static gs_rows as_rows(const gs_rows *row, const pieces *p, size_t first, size_t count,
                       size_t length) {
    const gs_dtype value = {row->input.dtype.kind, row->input.dtype.size, false};
    const gs_dtype index = {GS_SIGNED, GS_BATCH_INDEX_SIZE, false};
    const ptrdiff_t extent = (ptrdiff_t)length;
    gs_rows rows = *row;
    rows.count = rows.shape[0] = count;
    rows.length = rows.keep = length;
    rows.input.data += (ptrdiff_t)first * row->input.element_stride;
    rows.input.strides[0] = extent * row->input.element_stride;
    rows.values =
        (gs_operand){p->values + (first * value.size), value, value.size, {extent * value.size}};
    rows.indices = (gs_operand){
        p->indices ? (char *)(p->indices + first) : NULL, index, index.size, {extent * index.size}};
    return rows;
}

static gs_status sort_row_in_pieces(const gs_gpu *gpu, const gs_rows *rows, size_t number,
                                    const pieces *p) {
    const gs_row start = gs_row_at(rows, number);
    gs_rows row = *rows;
    row.count = row.shape[0] = 1;
    row.ndim = 1;
    row.input.data = (char *)start.input;
    row.values.data = start.values;
    row.indices.data = start.indices;

    const gs_rows whole = as_rows(&row, p, 0, row.length / p->length, p->length);
    GS_TRY(gs_sort_in_batches(gpu, &whole, p->length));
    const size_t done = whole.count * whole.length;
    if (done < row.length) {
        const gs_rows rest = as_rows(&row, p, done, 1, row.length - done);
        GS_TRY(gs_sort_in_batches(gpu, &rest, p->length));
    }
    return gs_cpu_join(&row, p->length, p->values, p->indices);
}

static gs_status sort_in_pieces(const gs_gpu *gpu, const gs_rows *rows, size_t capacity) {
    const pieces p = {
        .length = gs_ceil_div(rows->length, 1 + ((rows->length - 1) / capacity)),
        .values = malloc(rows->length * rows->input.dtype.size),
        .indices = rows->indices.data ? malloc(rows->length * sizeof(uint32_t)) : NULL,
    };
    gs_status status = GS_OK;
    if (!p.values || (rows->indices.data && !p.indices)) {
        status = gs_out_of_host_memory("sort a long row in pieces");
    }
    for (size_t number = 0; status == GS_OK && number < rows->count; number++) {
        status = sort_row_in_pieces(gpu, rows, number, &p);
    }
    free(p.values);
    free(p.indices);
    return status;
}

gs_status gs_vulkan_sort(const gs_gpu *gpu, const gs_rows *rows) {
    // Rows that were sorted in place can be sorted again, but would give other indices.
    const bool can_repeat = !gs_rows_in_place(rows) || !rows->indices.data;
    size_t capacity = gs_min(gs_batch_capacity(gpu, rows), rows->count * rows->length);
    // Other threads and programs take memory too, so a shortage is met with smaller batches.
    for (;; capacity /= 4) {
        capacity = gs_max(capacity, GS_SMALLEST_CAPACITY);
        const gs_status status = rows->length <= capacity ? gs_sort_in_batches(gpu, rows, capacity)
                                                          : sort_in_pieces(gpu, rows, capacity);
        if (status != GS_OUT_OF_MEMORY || capacity == GS_SMALLEST_CAPACITY || !can_repeat) {
            return status;
        }
    }
}
