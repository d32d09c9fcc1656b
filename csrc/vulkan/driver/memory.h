// The bounded pools that keep buffers for reuse: allocating costs more than sorting.
//
// A buffer is live while a call or an array holds it, and then a spare until it is reused or
// evicted. Freeing one that is mapped into CUDA waits for all of CUDA's work, which a release must
// never do: its caller may hold Python's lock. So eviction only retires such a buffer, and a later
// call frees it.
#pragma once

#include "vulkan/driver/buffer.h"

enum {
    GS_PINNED_BYTES_KEPT = 256 << 20
};

// One kind of memory. The counts of bytes change under the lock and may be read without it.
typedef struct gs_memory {
    gs_context *context;
    gs_placement placement;
    size_t limit;       // On live, spare and retired bytes together.
    size_t spare_limit; // On spare bytes alone.

    gs_mutex lock;
    gs_buffer *spares; // The most recently released first.
    gs_buffer *retirees;
    atomic_size_t live;
    atomic_size_t spare;
    atomic_size_t retired;
    atomic_size_t peak;
    size_t advised; // The driver's budget for the heap, less what other programs use.
    uint64_t advised_at;
} gs_memory;

void gs_memory_init_local(gs_memory *memory, gs_context *context, uint64_t limit);
void gs_memory_init_pinned(gs_memory *memory, gs_context *context);

// For a call's own use. It passes over spares that were lent to CUDA, and so waits for CUDA only if
// memory is short.
gs_status gs_memory_acquire(gs_memory *memory, size_t size, gs_buffer **buffer);

// For an array, which may be lent in its turn. It prefers a spare that was lent, as that is mapped
// already, and waits until the borrower has finished with it. It also frees the retired buffers.
gs_status gs_memory_acquire_lendable(gs_memory *memory, size_t size, gs_buffer **buffer);

// Frees the spare and retired buffers, and starts the peak afresh.
void gs_memory_free_spares(gs_memory *memory);

// How many bytes one call may plan to hold, leaving some for rounding and for other callers.
size_t gs_memory_budget(gs_memory *memory);
