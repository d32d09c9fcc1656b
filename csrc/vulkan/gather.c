#include "common/arithmetic.h"
#include "vulkan/device.h"
#include "vulkan/pass.h"

enum {
    THREADS = 128
};

gs_status gs_buffer_gather(gs_buffer *target, gs_buffer *source, gs_buffer *indices, gs_block block,
                           size_t element_size) {
    gs_device *device = gs_device_of(target);
    GS_TRY(gs_check_device(device));
    const size_t count = block.outer * block.length * block.inner;
    if (count == 0) {
        return GS_OK;
    }
    const gs_tuning tuning = gs_current_tuning(device);
    const gs_pass pass = {
        .source_keys = source->address,
        .source_indices = indices->address,
        .target_keys = target->address,
        .rows = block.outer * block.inner,
        .source_length = block.length,
        .source_inner = block.inner,
    };
    const gs_dispatch dispatch = {
        .kernel = {.shader = GS_GATHER,
                   .fast = gs_uses_fast_kernels(device->adapter, &tuning),
                   .threads = THREADS,
                   .items = 1,
                   .element_size = element_size},
        .groups = gs_ceil_div(count, THREADS),
        .items = count,
        .constants = &pass,
        .constants_size = sizeof pass,
    };
    return gs_run_kernel(device, &tuning, &dispatch);
}
