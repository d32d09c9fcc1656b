// The host's copies are the limit, not the link, so every thread runs a pipeline of its own. Such a
// channel has one range of the elements, and two pinned slots. While the thread copies into or out
// of one slot, the device copies the other.
#include "vulkan/transfer/transfer.h"

#include "common/elements.h"
#include "system/pool.h"

#include <stdio.h>

enum {
    SLOTS = 2,
    SMALLEST_PIECE_BYTES = 1 << 20, // Less is copied in about the time that submitting it takes.
    PIECES_PER_CHANNEL = 2,         // More keep the link busier, but each costs a submission.
};

typedef struct shared_state {
    const gs_transfer *transfer;
    const gs_gpu *gpu;
    bool direct; // The host reaches the buffer itself, with no slots.
    size_t channel_length;
    size_t piece_length;
    atomic_bool failed;
    // Set by the channel that fails first.
    gs_status status;
    char message[GS_MESSAGE_SIZE];
} shared_state;

typedef struct slot {
    gs_buffer *pinned;
    gs_stream *stream;
} slot;

typedef struct channel {
    shared_state *shared;
    unsigned worker;
    size_t begin;
    size_t end;
    slot slots[SLOTS];
} channel;

static size_t piece_count(const channel *c) {
    return gs_ceil_div(c->end - c->begin, c->shared->piece_length);
}

static size_t piece_begin(const channel *c, size_t piece) {
    return gs_min(c->begin + (piece * c->shared->piece_length), c->end);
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

static gs_status copy_on_host(const channel *c, size_t piece, char *dense) {
    const gs_transfer *t = c->shared->transfer;
    if (c->shared->failed || gs_should_stop(t->cancel, c->worker)) {
        return GS_CANCELLED;
    }
    const gs_dtype dtype = t->region->dtype;
    const ptrdiff_t dense_step = (ptrdiff_t)t->element_size;
    const size_t end = t->first + piece_begin(c, piece + 1);
    for (size_t next = t->first + piece_begin(c, piece); next < end;) {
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

static size_t piece_bytes(const channel *c, size_t piece) {
    return (piece_begin(c, piece + 1) - piece_begin(c, piece)) * c->shared->transfer->element_size;
}

static gs_status start_copy_on_device(const channel *c, size_t piece) {
    const gs_transfer *t = c->shared->transfer;
    const slot *s = &c->slots[piece % SLOTS];
    const size_t offset = piece_begin(c, piece) * t->element_size;
    const size_t size = piece_bytes(c, piece);
    if (t->uploads) {
        GS_TRY(gs_buffer_flush(s->pinned, size));
        GS_TRY(gs_stream_copy(s->stream, s->pinned, t->buffer, (VkBufferCopy){0, offset, size}));
    } else {
        GS_TRY(gs_stream_copy(s->stream, t->buffer, s->pinned, (VkBufferCopy){offset, 0, size}));
        GS_TRY(gs_stream_show_to_host(s->stream));
    }
    return gs_stream_submit(s->stream);
}

static gs_status upload(const channel *c) {
    for (size_t piece = 0; piece < piece_count(c); piece++) {
        const slot *s = &c->slots[piece % SLOTS];
        GS_TRY(gs_stream_wait(s->stream));
        GS_TRY(copy_on_host(c, piece, s->pinned->mapped));
        GS_TRY(start_copy_on_device(c, piece));
    }
    for (size_t i = 0; i < SLOTS && c->slots[i].stream; i++) {
        GS_TRY(gs_stream_wait(c->slots[i].stream));
    }
    return GS_OK;
}

static gs_status download(const channel *c) {
    GS_TRY(start_copy_on_device(c, 0));
    for (size_t piece = 0; piece < piece_count(c); piece++) {
        const slot *s = &c->slots[piece % SLOTS];
        GS_TRY(gs_stream_wait(s->stream));
        if (piece + 1 < piece_count(c)) {
            GS_TRY(start_copy_on_device(c, piece + 1));
        }
        GS_TRY(gs_buffer_invalidate(s->pinned, piece_bytes(c, piece)));
        GS_TRY(copy_on_host(c, piece, s->pinned->mapped));
    }
    return GS_OK;
}

static gs_status copy_through_slots(channel *c) {
    const gs_tuning *tuning = &c->shared->gpu->tuning;
    gs_device *device = c->shared->gpu->device;
    const bool has_own_queue =
        tuning->transfer_queue && gs_has_transfer_family(c->shared->gpu->adapter);
    gs_queue *queue = has_own_queue ? &device->transfer : &device->compute;
    const gs_waiter waiter = {c->shared->gpu->cancel, c->worker};
    for (size_t i = 0; i < gs_min(SLOTS, piece_count(c)); i++) {
        GS_TRY(gs_memory_acquire(&device->pinned, tuning->slot_bytes, &c->slots[i].pinned));
        GS_TRY(gs_stream_open(queue, tuning->pacing, waiter, &c->slots[i].stream));
    }
    return c->shared->transfer->uploads ? upload(c) : download(c);
}

static gs_status copy_directly(const channel *c) {
    const gs_transfer *t = c->shared->transfer;
    for (size_t piece = 0; piece < piece_count(c); piece++) {
        GS_TRY(
            copy_on_host(c, piece, t->buffer->mapped + (piece_begin(c, piece) * t->element_size)));
    }
    return GS_OK;
}

static void run_channel(void *context, size_t number, unsigned worker) {
    shared_state *shared = context;
    const gs_transfer *t = shared->transfer;
    channel c = {.shared = shared, .worker = worker, .begin = number * shared->channel_length};
    c.end = gs_min(c.begin + shared->channel_length, t->count);

    const gs_status status = shared->direct ? copy_directly(&c) : copy_through_slots(&c);
    if (status != GS_OK && !atomic_exchange(&shared->failed, true)) {
        shared->status = status;
        (void)snprintf(shared->message, sizeof shared->message, "%s", gs_last_error());
    }
    for (size_t i = 0; i < SLOTS; i++) {
        gs_stream_close(c.slots[i].stream);
        gs_buffer_release(c.slots[i].pinned);
    }
}

gs_status gs_run_transfer(const gs_gpu *gpu, const gs_transfer *transfer) {
    const gs_tuning *tuning = &gpu->tuning;
    const size_t size = transfer->element_size;
    const size_t smallest = gs_min(SMALLEST_PIECE_BYTES, tuning->slot_bytes) / size;
    // Half of the pinned memory that is kept, so that two calls at once allocate none.
    const size_t most_channels = GS_PINNED_BYTES_KEPT / 2 / SLOTS / tuning->slot_bytes;
    const size_t channels =
        gs_min(gs_min(gs_thread_count(), most_channels), gs_ceil_div(transfer->count, smallest));
    shared_state shared = {
        .transfer = transfer,
        .gpu = gpu,
        .direct = transfer->buffer->mapped && tuning->map_memory,
        .channel_length = gs_round_up(gs_ceil_div(transfer->count, channels), 64),
    };
    shared.piece_length =
        gs_min(gs_max(gs_ceil_div(shared.channel_length, PIECES_PER_CHANNEL), smallest),
               tuning->slot_bytes / size);

    if (!transfer->uploads && shared.direct) {
        GS_TRY(gs_confirm_work(gpu));
        GS_TRY(gs_buffer_invalidate(transfer->buffer, transfer->count * size));
    }
    const bool completed = gs_parallel_for(gs_ceil_div(transfer->count, shared.channel_length),
                                           channels, run_channel, &shared, transfer->cancel);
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
