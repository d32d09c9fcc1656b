// Sets every element of a resident or a host array to one value.
#include "vulkan/backend.h"
#include "vulkan/plan/runner.h"
#include "vulkan/transfer/transfer.h"

#include <string.h>

gs_status gs_resident_fill(const gs_gpu *gpu, gs_buffer *target, const void *value, size_t size) {
    gs_fill_constants fill = {.target = target->address,
                              .blocks = gs_ceil_div(target->size, GS_FILL_BLOCK)};
    for (size_t offset = 0; offset < sizeof fill.pattern; offset += size) {
        memcpy((char *)&fill.pattern + offset, value, size);
    }
    const gs_dispatch dispatch = gs_filling(gpu, &fill);
    return gs_run_kernel(gpu, &dispatch);
}

// The device fills one buffer, which is then read out over each part of the target in turn.
gs_status gs_vulkan_fill(const gs_gpu *gpu, const gs_region *target, const void *value,
                         gs_cancel *cancel) {
    gs_region stored = *target;
    stored.dtype.swapped = false; // `value` is swapped already.
    const size_t size = stored.dtype.size;
    const size_t bytes = gs_min(gpu->tuning.batch_bytes, gs_memory_budget(&gpu->device->local));
    const size_t part = gs_min(stored.count, gs_max(bytes / size, 1));

    gs_buffer *buffer = NULL;
    GS_TRY(gs_buffer_acquire(gpu->device, part * size, &buffer));
    gs_status status = gs_resident_fill(gpu, buffer, value, size);
    for (size_t first = 0; status == GS_OK && first < stored.count; first += part) {
        const gs_transfer download = {
            .buffer = buffer,
            .element_size = size,
            .region = &stored,
            .first = first,
            .count = gs_min(part, stored.count - first),
            .cancel = cancel,
        };
        status = gs_run_transfer(gpu, &download);
    }
    gs_buffer_release(buffer);
    return status;
}
