#include "common/ragged.h"

#include "common/elements.h"
#include "system/pool.h"

static const size_t task_indices = 1 << 17;

gs_ragged gs_ragged_of(const gs_request *request) {
    const ptrdiff_t *offsets = (const ptrdiff_t *)request->offsets.data;
    const ptrdiff_t *kept = (const ptrdiff_t *)request->kept_offsets.data;
    return (gs_ragged){request, (size_t)request->offsets.shape[0] - 1, offsets,
                       kept ? kept : offsets};
}

size_t gs_rows_within(const gs_ragged *ragged, size_t first, size_t row_weight, size_t limit) {
    size_t fits = first;
    size_t most = ragged->rows;
    while (fits < most) {
        const size_t end = most - ((most - fits) / 2);
        const size_t keys = (size_t)(ragged->offsets[end] - ragged->offsets[first]);
        if (keys + ((end - first) * row_weight) <= limit) {
            fits = end;
        } else {
            most = end - 1;
        }
    }
    return fits;
}

static gs_array stretch_of(gs_array array, ptrdiff_t start, const ptrdiff_t *length) {
    array.data = array.data ? array.data + (start * array.strides[0]) : NULL;
    array.shape = length;
    return array;
}

void gs_take_rows(gs_part *part, const gs_ragged *ragged, size_t first, size_t end) {
    const gs_request *whole = ragged->request;
    part->length = ragged->offsets[end] - ragged->offsets[first];
    part->kept = ragged->kept_offsets[end] - ragged->kept_offsets[first];
    part->request = (gs_request){
        .input = stretch_of(whole->input, ragged->offsets[first], &part->length),
        .order = whole->order,
        .values = stretch_of(whole->values, ragged->kept_offsets[first], &part->kept),
        .indices = stretch_of(whole->indices, ragged->kept_offsets[first], &part->kept),
    };
}

typedef struct addition {
    const gs_part *part;
    size_t start;
} addition;

static void add(void *context, size_t task, unsigned worker) {
    (void)worker;
    const addition job = *(const addition *)context;
    const gs_array *indices = &job.part->request.indices;
    const gs_dtype dtype = indices->dtype;
    const ptrdiff_t step = indices->strides[0];
    char *index = indices->data + ((ptrdiff_t)(task * task_indices) * step);
    for (size_t left = gs_min(task_indices, (size_t)job.part->kept - (task * task_indices));
         left > 0; left--, index += step) {
        const uint64_t sum = gs_reorder_bytes(gs_load_bits(index, dtype.size), dtype) + job.start;
        gs_store_bits(index, dtype.size, gs_reorder_bytes(sum, dtype));
    }
}

void gs_add_to_indices(const gs_part *part, size_t start) {
    if (part->request.indices.data && start > 0) {
        const size_t tasks = gs_ceil_div((size_t)part->kept, task_indices);
        gs_parallel_for(tasks, gs_thread_count(), add, &(addition){part, start}, NULL);
    }
}
