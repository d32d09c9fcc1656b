// The bounded pools that keep buffers for reuse: allocating costs more than sorting.
#pragma once

#include "vulkan/driver/buffer.h"

enum {
    GS_PINNED_BYTES_KEPT = 256 << 20
};

// One kind of memory. The counts of bytes change under the lock and may be read without it.
typedef struct gs_memory {
    gs_context *context;
    gs_placement placement;
    size_t limit;       // On live and spare bytes together.
    size_t spare_limit; // On spare bytes alone.

    gs_mutex lock;
    gs_buffer *spares; // The most recently released first.
    atomic_size_t live;
    atomic_size_t spare;
    atomic_size_t peak;
    size_t advised; // What the driver lately said that live and spare bytes should stay within.
    uint64_t advised_at;
} gs_memory;

void gs_memory_init_local(gs_memory *memory, gs_context *context, uint64_t limit);
void gs_memory_init_pinned(gs_memory *memory, gs_context *context);

gs_status gs_memory_acquire(gs_memory *memory, size_t size, gs_buffer **buffer);

// Also starts the peak afresh.
void gs_memory_free_spares(gs_memory *memory);

// How many bytes one call may plan to hold, leaving some for rounding and for other callers.
size_t gs_memory_budget(gs_memory *memory);
