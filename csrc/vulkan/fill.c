#include "common/arithmetic.h"
#include "vulkan/device.h"
#include "vulkan/transfer.h"

#include <string.h>

enum {
    BLOCK_BYTES = 16
};

// As shaders/fill.comp declares them.
typedef struct fill_constants {
    uint32_t first_group;
    uint32_t blocks;
    uint64_t target;
    char pattern[8];
} fill_constants;

gs_status gs_buffer_fill(gs_buffer *buffer, const void *value, size_t value_size) {
    gs_device *device = gs_device_of(buffer);
    GS_TRY(gs_check_device(device));
    if (buffer->size == 0) {
        return GS_OK;
    }
    fill_constants fill = {.blocks = gs_ceil_div(buffer->size, BLOCK_BYTES),
                           .target = buffer->address};
    for (size_t offset = 0; offset < sizeof fill.pattern; offset += value_size) {
        memcpy(fill.pattern + offset, value, value_size);
    }
    const gs_tuning tuning = gs_current_tuning(device);
    const gs_dispatch dispatch = {
        .kernel = {.shader = GS_FILL,
                   .fast = gs_uses_fast_kernels(device->adapter, &tuning),
                   .threads = tuning.fill.threads,
                   .items = tuning.fill.items},
        .groups = gs_ceil_div(fill.blocks, (size_t)tuning.fill.threads * tuning.fill.items),
        .items = fill.blocks,
        .constants = &fill,
        .constants_size = sizeof fill,
    };
    return gs_run_kernel(device, &tuning, &dispatch);
}

// The device fills one buffer, which is then read out over each part of the target in turn.
gs_status gs_vulkan_fill(gs_device *device, const gs_region *target, const void *value,
                         gs_cancel *cancel) {
    GS_TRY(gs_check_device(device));
    const gs_tuning tuning = gs_current_tuning(device);
    gs_region stored = *target;
    stored.dtype.swapped = false; // `value` is swapped already.
    const size_t size = stored.dtype.size;
    const size_t bytes = gs_min(tuning.batch_bytes, gs_memory_budget(&device->local));
    const size_t part = gs_min(stored.count, gs_max(bytes / size, 1));

    gs_buffer *buffer = NULL;
    GS_TRY(gs_buffer_acquire(device, part * size, &buffer));
    gs_status status = gs_buffer_fill(buffer, value, size);
    for (size_t first = 0; status == GS_OK && first < stored.count; first += part) {
        const gs_transfer download = {
            .buffer = buffer,
            .element_size = size,
            .region = &stored,
            .first = first,
            .count = gs_min(part, stored.count - first),
            .cancel = cancel,
        };
        status = gs_run_transfer(&download, &tuning);
    }
    gs_buffer_release(buffer);
    return status;
}
