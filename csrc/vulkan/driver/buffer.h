// One buffer, with an allocation of its own.
#pragma once

#include "vulkan/driver/context.h"

typedef enum gs_placement {
    GS_LOCAL,  // For shaders.
    GS_PINNED, // On the host, for copies to and from local buffers.
} gs_placement;

struct gs_buffer {
    gs_context *context;
    gs_placement placement;
    VkBuffer handle;
    VkDeviceMemory allocation;
    uint64_t address; // Of a local buffer.
    char *mapped;     // Null unless the host can access the memory quickly.
    bool is_coherent;
    size_t capacity; // A multiple of 16.

    // For cuda.c. The mapping is made at first use, and lasts while the buffer is pooled.
    void *cuda_memory;
    uint64_t cuda_address;
    atomic_bool is_lent; // Another library's CUDA kernels may be using it.

    // For memory.c.
    struct gs_memory *memory;
    size_t size; // As asked for.
    gs_buffer *next_spare;
};

gs_status gs_buffer_create(gs_context *context, gs_placement placement, size_t capacity,
                           gs_buffer **buffer);
void gs_buffer_destroy(gs_buffer *buffer);

// The caller closes the file. Only for a local buffer of an adapter that exports memory.
gs_status gs_buffer_export(const gs_buffer *buffer, int *file, size_t *allocation_size);

// The host flushes the first `bytes` after it writes to them, and invalidates them before it reads.
gs_status gs_buffer_flush(const gs_buffer *buffer, size_t bytes);
gs_status gs_buffer_invalidate(const gs_buffer *buffer, size_t bytes);
