// Sorts host arrays of any size by streaming batches of rows through the device. A batch keeps the
// order that its elements have in the input's memory, so the host never has to transpose it.
#include "common/arithmetic.h"
#include "cpu/cpu.h"
#include "vulkan/device.h"
#include "vulkan/plan.h"
#include "vulkan/sort.h"
#include "vulkan/transfer.h"

enum {
    IN_FLIGHT = 2,        // One batch is sorted while the host copies its neighbours.
    SHORTEST_SPAN = 4096, // Bytes. Shorter stretches of memory copy slowly.
    SMALLEST_BATCH = 64,  // Elements.
    INDEX_SIZE = 4,       // On the device and the link.
};

// How the rows are cut. A batch takes `chunk` steps along axis `cut` of gs_rows, and all of the
// axes after that.
typedef struct batching {
    gs_device *device;
    const gs_tuning *tuning;
    const gs_rows *rows;
    int first_inner; // The first axis whose rows are closer together than a row's elements.
    int cut;
    size_t chunk;
    size_t rows_per_step;
    bool wrote_output;
} batching;

typedef struct batch {
    size_t first_row;
    size_t steps;
    gs_buffer *input;
    gs_buffer *values;
    gs_buffer *indices;
    gs_running_sort running;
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
    while (b->first_inner < rows->ndim &&
           labs(rows->input.strides[b->first_inner]) >= labs(rows->input.step)) {
        b->first_inner++;
    }
    const size_t size = rows->input.dtype.size;
    const size_t wanted =
        gs_max(b->tuning->batch_bytes / size / rows->length,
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

static gs_block block_of(const batching *b, const batch *part) {
    const size_t rows = part->steps * b->rows_per_step;
    const size_t inner = b->cut < b->first_inner ? rows_from_axis(b->rows, b->first_inner) : rows;
    return (gs_block){rows / inner, b->rows->length, inner};
}

// Moves the batch's part of one operand.
static gs_status transfer_batch(const batching *b, const batch *part, const gs_operand *operand,
                                gs_buffer *buffer) {
    const gs_rows *rows = b->rows;
    const bool uploads = operand == &rows->input;
    const int sorted_axis = b->first_inner > b->cut ? b->first_inner : b->cut;
    gs_region region;
    gs_region_start(&region,
                    operand->data +
                        gs_offset_of(rows->ndim, rows->shape, operand->strides, part->first_row),
                    operand->dtype);
    for (int axis = b->cut; axis <= rows->ndim; axis++) {
        if (axis == sorted_axis) {
            gs_region_append(&region, uploads ? rows->length : rows->keep, operand->step);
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
        .element_size = operand == &rows->indices ? INDEX_SIZE : operand->dtype.size,
        .region = &region,
        .count = region.count,
        .cancel = overwrites_input ? NULL : rows->cancel,
    };
    return gs_run_transfer(&transfer, b->tuning);
}

static gs_status start_batch(const batching *b, batch *part) {
    const gs_rows *rows = b->rows;
    const size_t row_count = part->steps * b->rows_per_step;
    const size_t size = rows->input.dtype.size;
    GS_TRY(gs_buffer_acquire(b->device, row_count * rows->length * size, &part->input));
    if (rows->values.data) {
        GS_TRY(gs_buffer_acquire(b->device, row_count * rows->keep * size, &part->values));
    }
    if (rows->indices.data) {
        GS_TRY(gs_buffer_acquire(b->device, row_count * rows->keep * INDEX_SIZE, &part->indices));
    }
    GS_TRY(transfer_batch(b, part, &rows->input, part->input));
    const gs_resident_sort sort = {
        .input = part->input,
        .values = part->values,
        .indices = part->indices,
        .dtype = rows->input.dtype,
        .index_size = INDEX_SIZE,
        .block = block_of(b, part),
        .keep = rows->keep,
        .order = rows->order,
        .cancel = rows->cancel,
    };
    return gs_sort_start(&part->running, &sort, b->tuning);
}

static void release_batch(batch *part) {
    (void)gs_sort_finish(&part->running);
    gs_buffer_release(part->input);
    gs_buffer_release(part->values);
    gs_buffer_release(part->indices);
    *part = (batch){0};
}

static gs_status finish_batch(batching *b, batch *part) {
    const gs_rows *rows = b->rows;
    if (!part->input) {
        return GS_OK;
    }
    GS_TRY(gs_sort_finish(&part->running));
    b->wrote_output = true;
    if (part->indices) {
        GS_TRY(transfer_batch(b, part, &rows->indices, part->indices));
    }
    if (part->values) {
        const gs_status status = transfer_batch(b, part, &rows->values, part->values);
        if (status != GS_OK && gs_rows_in_place(rows)) {
            return gs_fail(GS_INPUT_LOST, "%s, after part of the input was overwritten",
                           gs_last_error());
        }
        GS_TRY(status);
    }
    release_batch(part);
    return GS_OK;
}

static gs_status stream_batches(batching *b, batch parts[IN_FLIGHT]) {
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

static gs_status sort_whole_rows(batching *b, size_t capacity) {
    cut_into_batches(b, capacity);
    batch parts[IN_FLIGHT] = {0};
    const gs_status status = stream_batches(b, parts);
    for (size_t i = 0; i < IN_FLIGHT; i++) {
        release_batch(&parts[i]);
    }
    return status;
}

// Rows too long for the device

// Sorts `count` pieces of `row`, from element `first` on, into the same places of the dense arrays.
static gs_status sort_pieces(const batching *whole, const gs_rows *row, size_t first, size_t count,
                             size_t length, char *values, uint32_t *indices) {
    gs_dtype dtype = row->input.dtype;
    dtype.swapped = false;
    const ptrdiff_t extent = (ptrdiff_t)length;
    gs_rows pieces = *row;
    pieces.count = pieces.shape[0] = count;
    pieces.length = pieces.keep = length;
    pieces.input.data += (ptrdiff_t)first * row->input.step;
    pieces.input.strides[0] = extent * row->input.step;
    pieces.values =
        (gs_operand){values + (first * dtype.size), dtype, dtype.size, {extent * dtype.size}};
    pieces.indices = (gs_operand){indices ? (char *)(indices + first) : NULL,
                                  {GS_SIGNED, INDEX_SIZE, false},
                                  INDEX_SIZE,
                                  {extent * INDEX_SIZE}};
    batching b = {.device = whole->device, .tuning = whole->tuning, .rows = &pieces};
    return count * length > 0 ? sort_whole_rows(&b, length) : GS_OK;
}

static gs_status sort_rows_in_pieces(batching *b, size_t capacity) {
    const gs_rows *rows = b->rows;
    const size_t piece = gs_ceil_div(rows->length, gs_ceil_div(rows->length, capacity));
    const size_t whole_pieces = rows->length / piece;
    char *values = malloc(rows->length * rows->input.dtype.size);
    uint32_t *indices = rows->indices.data ? malloc(rows->length * sizeof *indices) : NULL;
    gs_status status = GS_OK;
    if (!values || (rows->indices.data && !indices)) {
        status = gs_fail(GS_OUT_OF_MEMORY, "no host memory for the pieces of a row of %zu elements",
                         rows->length);
    }

    gs_rows row = *rows;
    row.count = row.shape[0] = 1;
    row.ndim = 1;
    for (size_t number = 0; status == GS_OK && number < rows->count; number++) {
        const gs_row start = gs_row_at(rows, number);
        row.input.data = (char *)start.input;
        row.values.data = start.values;
        row.indices.data = start.indices;
        status = sort_pieces(b, &row, 0, whole_pieces, piece, values, indices);
        status = status ? status
                        : sort_pieces(b, &row, whole_pieces * piece, 1, rows->length % piece,
                                      values, indices);
        b->wrote_output |= status == GS_OK;
        status = status ? status : gs_cpu_join(&row, piece, values, indices);
    }
    free(values);
    free(indices);
    return status;
}

// The most elements that one batch can have.
static size_t batch_capacity(gs_device *device, const gs_rows *rows) {
    const gs_dtype dtype = rows->input.dtype;
    const bool indexed = gs_is_indexed(dtype, rows->order, rows->indices.data != NULL);
    const size_t item_size = gs_key_size(dtype) + (indexed ? INDEX_SIZE : 0);
    // At worst the input, the outputs and two scratch copies.
    return gs_min(gs_memory_budget(&device->local) / IN_FLIGHT / (4 * item_size),
                  device->adapter->info->max_allocation_size / gs_key_size(dtype));
}

gs_status gs_vulkan_sort(gs_device *device, const gs_rows *rows) {
    GS_TRY(gs_check_device(device));
    const gs_tuning tuning = gs_current_tuning(device);
    batching b = {.device = device, .tuning = &tuning, .rows = rows};
    size_t capacity = gs_min(batch_capacity(device, rows), rows->count * rows->length);
    // Other threads and programs take memory too, so a shortage is met with smaller batches.
    for (;; capacity /= 4) {
        capacity = gs_max(capacity, SMALLEST_BATCH);
        const gs_status status = rows->length <= capacity ? sort_whole_rows(&b, capacity)
                                                          : sort_rows_in_pieces(&b, capacity);
        // Sorted rows can be sorted again, but would give other indices.
        const bool order_lost = b.wrote_output && gs_rows_in_place(rows) && rows->indices.data;
        if (status != GS_OUT_OF_MEMORY || capacity == SMALLEST_BATCH || order_lost) {
            return status;
        }
    }
}
