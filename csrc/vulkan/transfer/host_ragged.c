// Streams a host array's ragged rows through the device, as many whole rows at a time as fit.
#include "common/ragged.h"
#include "vulkan/transfer/batches.h"

enum {
    ROW_WEIGHT = 1, // A row's offsets and spans take no more of the device than a key can.
    // At worst the input, the outputs, whole copies of them, and two scratch copies.
    MOST_BYTES_PER_KEY = 64,
};

// The arrays of a batch that have a resident copy.
enum {
    INPUT,
    VALUES,
    INDICES,
    OFFSETS,
    KEPT_OFFSETS,
    ARRAYS
};

typedef struct batch {
    const gs_gpu *gpu;
    gs_cancel *cancel;
    gs_buffer *buffers[ARRAYS];
    ptrdiff_t offset_count;
    ptrdiff_t *offsets; // Counted from the batch's start.
} batch;

static gs_status make_resident(batch *b, int which, const gs_array *host, gs_array *resident) {
    if (host->data) {
        GS_TRY(gs_buffer_acquire(b->gpu->device, gs_size_of(host) * host->dtype.size,
                                 &b->buffers[which]));
    }
    *resident = (gs_array){NULL, b->buffers[which], host->dtype, 1, host->shape, NULL};
    return GS_OK;
}

static gs_status upload_offsets(batch *b, int which, const ptrdiff_t *offsets, gs_array *resident) {
    for (ptrdiff_t i = 0; i < b->offset_count; i++) {
        b->offsets[i] = offsets[i] - offsets[0];
    }
    const gs_array host = {(char *)b->offsets, NULL, {GS_SIGNED, 8, false}, 1, &b->offset_count,
                           (ptrdiff_t[]){8}};
    GS_TRY(make_resident(b, which, &host, resident));
    return gs_vulkan_copy(b->gpu, &host, resident, b->cancel);
}

static gs_status sort_on_device(batch *b, const gs_ragged *ragged, size_t first,
                                const gs_request *host) {
    gs_request resident = {.order = host->order};
    GS_TRY(make_resident(b, INPUT, &host->input, &resident.input));
    GS_TRY(make_resident(b, VALUES, &host->values, &resident.values));
    GS_TRY(make_resident(b, INDICES, &host->indices, &resident.indices));
    GS_TRY(upload_offsets(b, OFFSETS, ragged->offsets + first, &resident.offsets));
    if (ragged->kept_offsets != ragged->offsets) {
        GS_TRY(
            upload_offsets(b, KEPT_OFFSETS, ragged->kept_offsets + first, &resident.kept_offsets));
    }
    GS_TRY(gs_vulkan_copy(b->gpu, &host->input, &resident.input, b->cancel));
    GS_TRY(gs_resident_sort(b->gpu, &resident, b->cancel));
    GS_TRY(host->indices.data ? gs_vulkan_copy(b->gpu, &resident.indices, &host->indices, b->cancel)
                              : GS_OK);
    if (host->values.data != host->input.data) {
        return host->values.data
                   ? gs_vulkan_copy(b->gpu, &resident.values, &host->values, b->cancel)
                   : GS_OK;
    }
    // Stopping halfway through writing over the input would lose values.
    return gs_vulkan_copy(b->gpu, &resident.values, &host->values, NULL) == GS_OK ? GS_OK
                                                                                  : gs_input_lost();
}

static gs_status sort_rows(const gs_gpu *gpu, const gs_ragged *ragged, size_t first, size_t end,
                           gs_cancel *cancel) {
    gs_part part;
    gs_take_rows(&part, ragged, first, end);
    if (part.kept == 0) {
        return GS_OK;
    }
    if (end - first == 1) { // It may be of any length.
        gs_rows row;
        gs_rows_from_request(&row, &part.request, cancel);
        GS_TRY(gs_vulkan_sort(gpu, &row));
    } else {
        batch b = {.gpu = gpu, .cancel = cancel, .offset_count = (ptrdiff_t)(end - first) + 1};
        b.offsets = malloc((size_t)b.offset_count * sizeof *b.offsets);
        const gs_status status = b.offsets ? sort_on_device(&b, ragged, first, &part.request)
                                           : gs_out_of_host_memory("sort ragged rows");
        for (int i = 0; i < ARRAYS; i++) {
            gs_buffer_release(b.buffers[i]);
        }
        free(b.offsets);
        GS_TRY(status);
    }
    gs_add_to_indices(&part, (size_t)ragged->offsets[first]);
    return GS_OK;
}

gs_status gs_vulkan_sort_ragged(const gs_gpu *gpu, const gs_request *request, gs_cancel *cancel) {
    const gs_ragged ragged = gs_ragged_of(request);
    size_t capacity =
        gs_min(gs_memory_budget(&gpu->device->local) / MOST_BYTES_PER_KEY,
               gs_min(gpu->tuning.batch_bytes, gpu->adapter->info->max_allocation_size) / 8);
    for (size_t first = 0; first < ragged.rows;) {
        const size_t end = gs_max(gs_rows_within(&ragged, first, ROW_WEIGHT, capacity), first + 1);
        const gs_status status =
            gs_should_stop(cancel, 0) ? GS_CANCELLED : sort_rows(gpu, &ragged, first, end, cancel);
        // Other threads and programs take memory too, so a shortage is met with smaller batches.
        if (status == GS_OUT_OF_MEMORY && end - first > 1 && capacity > GS_SMALLEST_CAPACITY) {
            capacity /= 4;
        } else {
            GS_TRY(status);
            first = end;
        }
    }
    return GS_OK;
}
