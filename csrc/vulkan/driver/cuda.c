#include "vulkan/driver/cuda.h"

#include "vulkan/driver/cuda_copy.h"
#include "vulkan/driver/cuda_library.h"

#include <string.h>

// Guards all that is set at first use. It is never held while waiting for the GPU.
static gs_mutex setting_up = GS_MUTEX_INIT;

// The two number their devices differently, and CUDA_VISIBLE_DEVICES affects only one.
static int find_twin(const gs_adapter *adapter, int *device) {
    const bool may_have_one = adapter->exports_memory && gs_cu_start();
    for (int ordinal = 0; may_have_one && gs_cu.cuDeviceGet(device, ordinal) == 0; ordinal++) {
        uint8_t uuid[VK_UUID_SIZE];
        if (gs_cu.cuDeviceGetUuid_v2(uuid, *device) == 0 &&
            memcmp(uuid, adapter->uuid, sizeof uuid) == 0) {
            return ordinal;
        }
    }
    return -1;
}

int gs_cuda_ordinal(size_t index) {
    const gs_adapter *adapter = NULL;
    int device = 0;
    return gs_adapter_at(index, &adapter) == GS_OK ? find_twin(adapter, &device) : -1;
}

static gs_status retain_context(gs_context *context) {
    int device = 0;
    if (find_twin(context->adapter, &device) < 0) {
        return gs_fail(GS_DEVICE_FAILURE, "%s shares no memory with CUDA",
                       context->adapter->info->name);
    }
    return gs_cu_check(gs_cu.cuDevicePrimaryCtxRetain(&context->cuda, device), "open the device");
}

// Calls to CUDA go between `enter` and `leave`, which gives the thread its own context back.
static gs_status enter(gs_context *context) {
    GS_TRY(gs_check_process());
    gs_lock(&setting_up);
    const gs_status status = context->cuda ? GS_OK : retain_context(context);
    gs_unlock(&setting_up);
    GS_TRY(status);
    return gs_cu_check(gs_cu.cuCtxPushCurrent_v2(context->cuda), "select the device");
}

static gs_status leave(gs_status status) {
    void *left = NULL;
    (void)gs_cu.cuCtxPopCurrent_v2(&left);
    return status;
}

static gs_status synchronize(void) {
    return gs_cu_check(gs_cu.cuCtxSynchronize(), "finish its work");
}

static gs_status import(gs_buffer *buffer) {
    gs_cu_import from = {.type = GS_CU_OPAQUE_FILE, .flags = GS_CU_DEDICATED};
    size_t size = 0;
    GS_TRY(gs_buffer_export(buffer, &from.file, &size));
    from.size = size;
    void *memory = NULL;
    int result = gs_cu.cuImportExternalMemory(&memory, &from);
    if (result != 0) {
        gs_close_file(from.file); // Otherwise it is CUDA's now.
        return gs_cu_check(result, "import a buffer");
    }
    const gs_cu_mapping whole = {.size = size};
    result = gs_cu.cuExternalMemoryGetMappedBuffer(&buffer->cuda_address, memory, &whole);
    if (result != 0) {
        (void)gs_cu.cuDestroyExternalMemory(memory);
        return gs_cu_check(result, "map a buffer");
    }
    buffer->cuda_memory = memory;
    return GS_OK;
}

static gs_status map(gs_buffer *buffer) {
    GS_TRY(gs_check_context(buffer->context));
    gs_lock(&setting_up);
    const gs_status status = buffer->cuda_memory ? GS_OK : import(buffer);
    gs_unlock(&setting_up);
    return status;
}

void gs_cuda_unmap(gs_buffer *buffer) {
    // Errors are of no use here: CUDA may have shut down, as the process ends.
    if (buffer->cuda_memory && enter(buffer->context) == GS_OK) {
        (void)gs_cuda_wait(buffer);
        (void)gs_cu.cuMemFree_v2(buffer->cuda_address);
        (void)gs_cu.cuDestroyExternalMemory(buffer->cuda_memory);
        (void)leave(GS_OK);
    }
}

gs_status gs_cuda_lend(gs_buffer *buffer, void **address) {
    GS_TRY(enter(buffer->context));
    GS_TRY(leave(map(buffer)));
    buffer->is_lent = true;
    *address = (void *)(uintptr_t)buffer->cuda_address; // NOLINT(performance-no-int-to-ptr)
    return GS_OK;
}

// The borrower's streams are unknown, so this waits for them all.
gs_status gs_cuda_wait(const gs_buffer *buffer) {
    if (!buffer->is_lent) {
        return GS_OK;
    }
    GS_TRY(enter(buffer->context));
    return leave(synchronize());
}

static gs_status copy(gs_buffer *buffer, const gs_array *array, bool writes_array) {
    gs_context *context = buffer->context;
    GS_TRY(map(buffer));
    GS_TRY(synchronize());
    gs_lock(&setting_up);
    const gs_status status =
        gs_cuda_start_copy(&context->cuda_copy_kernel, buffer->cuda_address, array, writes_array);
    gs_unlock(&setting_up);
    return status ? status : synchronize();
}

gs_status gs_cuda_read(gs_buffer *target, const gs_array *source) {
    GS_TRY(enter(target->context));
    return leave(copy(target, source, false));
}

gs_status gs_cuda_write(gs_buffer *source, const gs_array *target) {
    GS_TRY(enter(source->context));
    return leave(copy(source, target, true));
}
