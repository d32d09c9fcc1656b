// A batch keeps the order that its elements have in the input's memory, so the host never has to
// transpose it.
#include "vulkan/transfer/batches.h"

#include "vulkan/plan/runner.h"
#include "vulkan/select/top_k.h"
#include "vulkan/transfer/transfer.h"

enum {
    IN_FLIGHT = 2,        // One batch is sorted while the host copies its neighbours.
    SHORTEST_SPAN = 4096, // Bytes. Shorter stretches of memory copy slowly.
};

// How the rows are cut. A batch takes `chunk` steps along axis `cut` of gs_rows, and all of the
// axes after that.
typedef struct batching {
    const gs_gpu *gpu;
    const gs_rows *rows;
    int first_inner; // The first axis whose rows are closer together than a row's elements.
    int cut;
    size_t chunk;
    size_t rows_per_step;
} batching;

typedef struct batch {
    size_t first_row;
    size_t steps;
    gs_buffer *input;
    gs_buffer *values;
    gs_buffer *indices;
    gs_runner runner;
} batch;

static size_t rows_from_axis(const gs_rows *rows, int first) {
    size_t count = 1;
    for (int axis = first; axis < rows->ndim; axis++) {
        count *= rows->shape[axis];
    }
    return count;
}

// `capacity` is the most elements that a batch may have, and at least one row's.
static void cut_into_batches(batching *b, size_t capacity) {
    const gs_rows *rows = b->rows;
    b->first_inner = 0;
    while (b->first_inner < rows->ndim && gs_magnitude(rows->input.strides[b->first_inner]) >=
                                              gs_magnitude(rows->input.element_stride)) {
        b->first_inner++;
    }
    const size_t size = rows->input.dtype.size;
    const size_t wanted =
        gs_max(b->gpu->tuning.batch_bytes / size / rows->length,
               gs_min(rows_from_axis(rows, b->first_inner), SHORTEST_SPAN / size));
    const size_t most_rows = gs_min(wanted, capacity / rows->length);

    b->cut = 0;
    while (rows_from_axis(rows, b->cut + 1) > most_rows) {
        b->cut++;
    }
    b->rows_per_step = rows_from_axis(rows, b->cut + 1);
    const size_t extent = rows->shape[b->cut];
    b->chunk = gs_ceil_div(extent, gs_ceil_div(extent, most_rows / b->rows_per_step));
}

// Moves the batch's part of one operand.
static gs_status transfer_batch(const batching *b, const batch *part, const gs_operand *operand,
                                gs_buffer *buffer) {
    const gs_rows *rows = b->rows;
    const bool uploads = operand == &rows->input;
    const int sorted_axis = b->first_inner > b->cut ? b->first_inner : b->cut;
    const gs_row start = gs_row_at(rows, part->first_row);
    char *output = operand == &rows->values ? start.values : start.indices;
    gs_region region;
    gs_region_start(&region, uploads ? (char *)start.input : output, operand->dtype);
    for (int axis = b->cut; axis <= rows->ndim; axis++) {
        if (axis == sorted_axis) {
            gs_region_append(&region, uploads ? rows->length : rows->keep, operand->element_stride);
        }
        if (axis < rows->ndim) {
            gs_region_append(&region, axis == b->cut ? part->steps : rows->shape[axis],
                             operand->strides[axis]);
        }
    }
    // Stopping halfway through writing over the input would lose values.
    const bool overwrites_input = !uploads && gs_rows_in_place(rows);
    const gs_transfer transfer = {
        .uploads = uploads,
        .buffer = buffer,
        .element_size = operand == &rows->indices ? GS_BATCH_INDEX_SIZE : operand->dtype.size,
        .region = &region,
        .count = region.count,
        .cancel = overwrites_input ? NULL : rows->cancel,
    };
    return gs_run_transfer(b->gpu, &transfer);
}

// Submits the sort without waiting for it. That rules out the sample sort, which would gain little
// beside the time that the copies take.
static gs_status start_sort(const batching *b, const gs_request *sort, gs_runner *runner) {
    gs_planned_dispatch dispatches[GS_MAX_DISPATCHES];
    gs_plan plan = {.dispatches = dispatches};
    gs_plan_top_k(&plan, b->gpu, sort);
    GS_TRY(gs_runner_open(b->gpu, b->rows->cancel, NULL, runner));
    GS_TRY(gs_record_plan(runner, sort, &plan));
    return gs_stream_submit(runner->stream);
}

static gs_status start_batch(const batching *b, batch *part) {
    const gs_rows *rows = b->rows;
    const size_t row_count = part->steps * b->rows_per_step;
    const size_t size = rows->input.dtype.size;
    GS_TRY(gs_buffer_acquire(b->gpu->device, row_count * rows->length * size, &part->input));
    if (rows->values.data) {
        GS_TRY(gs_buffer_acquire(b->gpu->device, row_count * rows->keep * size, &part->values));
    }
    if (rows->indices.data) {
        GS_TRY(gs_buffer_acquire(b->gpu->device, row_count * rows->keep * GS_BATCH_INDEX_SIZE,
                                 &part->indices));
    }
    GS_TRY(transfer_batch(b, part, &rows->input, part->input));
    const ptrdiff_t inner =
        (ptrdiff_t)(b->cut < b->first_inner ? rows_from_axis(rows, b->first_inner) : row_count);
    const ptrdiff_t whole[] = {(ptrdiff_t)row_count / inner, (ptrdiff_t)rows->length, inner};
    const ptrdiff_t kept[] = {whole[0], (ptrdiff_t)rows->keep, inner};
    const gs_request sort = {
        .input = {NULL, part->input, rows->input.dtype, 3, whole, NULL},
        .axis = 1,
        .order = rows->order,
        .values = {NULL, part->values, rows->input.dtype, 3, kept, NULL},
        .indices = {NULL, part->indices, {GS_SIGNED, GS_BATCH_INDEX_SIZE, false}, 3, kept, NULL},
    };
    return start_sort(b, &sort, &part->runner);
}

static void release_batch(batch *part) {
    (void)gs_runner_finish(&part->runner, GS_CANCELLED);
    gs_buffer_release(part->input);
    gs_buffer_release(part->values);
    gs_buffer_release(part->indices);
    *part = (batch){0};
}

static gs_status finish_batch(const batching *b, batch *part) {
    const gs_rows *rows = b->rows;
    if (!part->input) {
        return GS_OK;
    }
    GS_TRY(gs_runner_finish(&part->runner, GS_OK));
    if (part->indices) {
        GS_TRY(transfer_batch(b, part, &rows->indices, part->indices));
    }
    if (part->values) {
        const gs_status status = transfer_batch(b, part, &rows->values, part->values);
        if (status != GS_OK && gs_rows_in_place(rows)) {
            return gs_input_lost();
        }
        GS_TRY(status);
    }
    release_batch(part);
    return GS_OK;
}

static gs_status stream_batches(const batching *b, batch parts[IN_FLIGHT]) {
    const size_t extent = b->rows->shape[b->cut];
    size_t number = 0;
    for (size_t row = 0; row < b->rows->count; number++) {
        if (gs_should_stop(b->rows->cancel, 0)) {
            return GS_CANCELLED;
        }
        batch *part = &parts[number % IN_FLIGHT];
        part->first_row = row;
        part->steps = gs_min(b->chunk, extent - (row / b->rows_per_step % extent));
        row += part->steps * b->rows_per_step;
        GS_TRY(start_batch(b, part));
        GS_TRY(finish_batch(b, &parts[(number + 1) % IN_FLIGHT]));
    }
    return finish_batch(b, &parts[(number + 1) % IN_FLIGHT]);
}

gs_status gs_sort_in_batches(const gs_gpu *gpu, const gs_rows *rows, size_t capacity) {
    batching b = {.gpu = gpu, .rows = rows};
    cut_into_batches(&b, capacity);
    batch parts[IN_FLIGHT] = {0};
    const gs_status status = stream_batches(&b, parts);
    for (size_t i = 0; i < IN_FLIGHT; i++) {
        release_batch(&parts[i]);
    }
    return status;
}

size_t gs_batch_capacity(const gs_gpu *gpu, const gs_rows *rows) {
    const gs_dtype dtype = rows->input.dtype;
    const bool indexed = gs_is_indexed(dtype, rows->order, rows->indices.data != NULL);
    const size_t item_size = gs_key_size(dtype) + (indexed ? GS_BATCH_INDEX_SIZE : 0);
    // At worst the input, the outputs and two scratch copies.
    return gs_min(gs_memory_budget(&gpu->device->local) / IN_FLIGHT / (4 * item_size),
                  gpu->adapter->info->max_allocation_size / gs_key_size(dtype));
}
