// The host's copies are the limit, not the link, so every thread runs a pipeline of its own: a
// lane. A lane has one range of elements and two pinned slots. While the thread copies into or out
// of one slot, the device copies the other.
#include "vulkan/transfer/transfer.h"

#include "common/elements.h"
#include "system/pool.h"

#include <stdio.h>

enum {
    SLOTS = 2,
    SMALLEST_PIECE_BYTES = 1 << 20, // Less is copied in about the time that submitting it takes.
    PIECES_PER_LANE = 2,            // More keep the link busier, but each costs a submission.
};

typedef struct shared_state {
    const gs_transfer *transfer;
    const gs_gpu *gpu;
    bool direct; // The host reaches the buffer itself, with no slots.
    size_t lane_length;
    size_t piece_length;
    atomic_bool failed;
    // Set by the lane that fails first.
    gs_status status;
    char message[GS_MESSAGE_SIZE];
} shared_state;

typedef struct slot {
    gs_buffer *pinned;
    gs_stream *stream;
} slot;

typedef struct lane {
    shared_state *shared;
    unsigned worker;
    size_t begin;
    size_t end;
    slot slots[SLOTS];
} lane;

static size_t piece_count(const lane *l) {
    return gs_ceil_div(l->end - l->begin, l->shared->piece_length);
}

static size_t piece_begin(const lane *l, size_t piece) {
    return gs_min(l->begin + (piece * l->shared->piece_length), l->end);
}

static void widen_indices(gs_span target, const uint32_t *indices, gs_dtype dtype) {
    if (target.element_stride == 8 && !dtype.swapped) { // Apart, so that it is vectorized.
        for (size_t i = 0; i < target.count; i++) {
            gs_store_bits(target.data + (i * 8), 8, indices[i]);
        }
        return;
    }
    for (ptrdiff_t i = 0; i < (ptrdiff_t)target.count; i++) {
        gs_store_bits(target.data + (i * target.element_stride), 8,
                      gs_reorder_bytes(indices[i], dtype));
    }
}

static gs_status copy_on_host(const lane *l, size_t piece, char *dense) {
    const gs_transfer *t = l->shared->transfer;
    if (l->shared->failed || gs_should_stop(t->cancel, l->worker)) {
        return GS_CANCELLED;
    }
    const gs_dtype dtype = t->region->dtype;
    const ptrdiff_t dense_step = (ptrdiff_t)t->element_size;
    const size_t end = t->first + piece_begin(l, piece + 1);
    for (size_t next = t->first + piece_begin(l, piece); next < end;) {
        const gs_span span = gs_region_span(t->region, next, end);
        if (t->uploads) {
            gs_copy_span((gs_span){dense, dense_step, span.count}, span.data, span.element_stride,
                         dtype);
        } else if (dtype.size == t->element_size) {
            gs_copy_span(span, dense, dense_step, dtype);
        } else {
            widen_indices(span, (const uint32_t *)dense, dtype);
        }
        next += span.count;
        dense += span.count * t->element_size;
    }
    return GS_OK;
}

static size_t piece_bytes(const lane *l, size_t piece) {
    return (piece_begin(l, piece + 1) - piece_begin(l, piece)) * l->shared->transfer->element_size;
}

static gs_status start_copy_on_device(const lane *l, size_t piece) {
    const gs_transfer *t = l->shared->transfer;
    const slot *s = &l->slots[piece % SLOTS];
    const size_t offset = piece_begin(l, piece) * t->element_size;
    const size_t size = piece_bytes(l, piece);
    if (t->uploads) {
        GS_TRY(gs_buffer_flush(s->pinned, size));
        GS_TRY(gs_stream_copy(s->stream, s->pinned, t->buffer, (VkBufferCopy){0, offset, size}));
    } else {
        GS_TRY(gs_stream_copy(s->stream, t->buffer, s->pinned, (VkBufferCopy){offset, 0, size}));
        GS_TRY(gs_stream_show_to_host(s->stream));
    }
    return gs_stream_submit(s->stream);
}

static gs_status upload(const lane *l) {
    for (size_t piece = 0; piece < piece_count(l); piece++) {
        const slot *s = &l->slots[piece % SLOTS];
        GS_TRY(gs_stream_wait(s->stream));
        GS_TRY(copy_on_host(l, piece, s->pinned->mapped));
        GS_TRY(start_copy_on_device(l, piece));
    }
    for (size_t i = 0; i < SLOTS && l->slots[i].stream; i++) {
        GS_TRY(gs_stream_wait(l->slots[i].stream));
    }
    return GS_OK;
}

static gs_status download(const lane *l) {
    GS_TRY(start_copy_on_device(l, 0));
    for (size_t piece = 0; piece < piece_count(l); piece++) {
        const slot *s = &l->slots[piece % SLOTS];
        GS_TRY(gs_stream_wait(s->stream));
        if (piece + 1 < piece_count(l)) {
            GS_TRY(start_copy_on_device(l, piece + 1));
        }
        GS_TRY(gs_buffer_invalidate(s->pinned, piece_bytes(l, piece)));
        GS_TRY(copy_on_host(l, piece, s->pinned->mapped));
    }
    return GS_OK;
}

static gs_status copy_through_slots(lane *l) {
    const gs_tuning *tuning = &l->shared->gpu->tuning;
    gs_device *device = l->shared->gpu->device;
    const bool has_own_queue =
        tuning->transfer_queue && gs_has_transfer_family(l->shared->gpu->adapter);
    gs_queue *queue = has_own_queue ? &device->transfer : &device->compute;
    const gs_waiter waiter = {l->shared->gpu->cancel, l->worker};
    for (size_t i = 0; i < gs_min(SLOTS, piece_count(l)); i++) {
        GS_TRY(gs_memory_acquire(&device->pinned, tuning->slot_bytes, &l->slots[i].pinned));
        GS_TRY(gs_stream_open(queue, tuning->pacing, waiter, &l->slots[i].stream));
    }
    return l->shared->transfer->uploads ? upload(l) : download(l);
}

static gs_status copy_directly(const lane *l) {
    const gs_transfer *t = l->shared->transfer;
    for (size_t piece = 0; piece < piece_count(l); piece++) {
        GS_TRY(
            copy_on_host(l, piece, t->buffer->mapped + (piece_begin(l, piece) * t->element_size)));
    }
    return GS_OK;
}

static void run_lane(void *context, size_t number, unsigned worker) {
    shared_state *shared = context;
    const gs_transfer *t = shared->transfer;
    lane l = {.shared = shared, .worker = worker, .begin = number * shared->lane_length};
    l.end = gs_min(l.begin + shared->lane_length, t->count);

    const gs_status status = shared->direct ? copy_directly(&l) : copy_through_slots(&l);
    if (status != GS_OK && !atomic_exchange(&shared->failed, true)) {
        shared->status = status;
        (void)snprintf(shared->message, sizeof shared->message, "%s", gs_last_error());
    }
    for (size_t i = 0; i < SLOTS; i++) {
        gs_stream_close(l.slots[i].stream);
        gs_buffer_release(l.slots[i].pinned);
    }
}

gs_status gs_run_transfer(const gs_gpu *gpu, const gs_transfer *transfer) {
    const gs_tuning *tuning = &gpu->tuning;
    const size_t size = transfer->element_size;
    const size_t smallest = gs_min(SMALLEST_PIECE_BYTES, tuning->slot_bytes) / size;
    // Half of the pinned memory that is kept, so that two calls at once allocate none.
    const size_t most_lanes = GS_PINNED_BYTES_KEPT / 2 / SLOTS / tuning->slot_bytes;
    const size_t lanes =
        gs_min(gs_min(gs_thread_count(), most_lanes), gs_ceil_div(transfer->count, smallest));
    shared_state shared = {
        .transfer = transfer,
        .gpu = gpu,
        .direct = transfer->buffer->mapped && tuning->map_memory,
        .lane_length = gs_round_up(gs_ceil_div(transfer->count, lanes), 64),
    };
    shared.piece_length = gs_min(gs_max(gs_ceil_div(shared.lane_length, PIECES_PER_LANE), smallest),
                                 tuning->slot_bytes / size);

    if (!transfer->uploads && shared.direct) {
        GS_TRY(gs_confirm_work(gpu));
        GS_TRY(gs_buffer_invalidate(transfer->buffer, transfer->count * size));
    }
    const bool completed = gs_parallel_for(gs_ceil_div(transfer->count, shared.lane_length), lanes,
                                           run_lane, &shared, transfer->cancel);
    if (transfer->uploads && shared.direct) {
        // After a failure too, or the host's cache could later overwrite the next user's data.
        GS_TRY(gs_buffer_flush(transfer->buffer, transfer->count * size));
    }
    if (shared.failed) {
        return gs_fail(shared.status, "%s", shared.message);
    }
    if (!completed) {
        return GS_CANCELLED;
    }
    return transfer->uploads || shared.direct ? GS_OK : gs_confirm_work(gpu);
}

gs_status gs_vulkan_copy(const gs_gpu *gpu, const gs_array *source, const gs_array *target,
                         gs_cancel *cancel) {
    const bool uploads = target->buffer;
    gs_region region;
    gs_region_in_c_order(&region, uploads ? source : target);
    const gs_transfer transfer = {
        .uploads = uploads,
        .buffer = uploads ? target->buffer : source->buffer,
        .element_size = region.dtype.size,
        .region = &region,
        .count = region.count,
        .cancel = cancel,
    };
    return gs_run_transfer(gpu, &transfer);
}
