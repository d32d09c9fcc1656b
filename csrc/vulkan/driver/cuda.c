#include "vulkan/driver/cuda.h"

#include "vulkan/driver/cuda_copy.h"
#include "vulkan/driver/cuda_library.h"

#include <string.h>

// Guards all that is set at first use. It is never held while waiting for the GPU.
static gs_mutex setting_up = GS_MUTEX_INIT;

// Returns CUDA's ordinal for the adapter's GPU, or -1. The two APIs number their devices
// differently, and CUDA_VISIBLE_DEVICES affects only CUDA, so they are matched by UUID.
static int find_cuda_device(const gs_adapter *adapter, int *device) {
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
    return gs_adapter_at(index, &adapter) == GS_OK ? find_cuda_device(adapter, &device) : -1;
}

// Entering and leaving CUDA

static gs_status retain_context(gs_context *context) {
    int device = 0;
    if (find_cuda_device(context->adapter, &device) < 0) {
        return gs_fail(GS_DEVICE_FAILURE, "%s shares no memory with CUDA",
                       context->adapter->info->name);
    }
    return gs_cu_check(gs_cu.cuDevicePrimaryCtxRetain(&context->cuda.primary_context, device),
                       "open the device");
}

// Calls to CUDA go between `enter` and `leave`, which restores the thread's context and its
// `capture_mode`. In the default mode, allocating or freeing would invalidate a graph capture,
// even that of another thread.
static gs_status enter(gs_context *context, int *capture_mode) {
    GS_TRY(gs_check_process());
    gs_lock(&setting_up);
    const gs_status status = context->cuda.primary_context ? GS_OK : retain_context(context);
    gs_unlock(&setting_up);
    GS_TRY(status);
    GS_TRY(
        gs_cu_check(gs_cu.cuCtxPushCurrent_v2(context->cuda.primary_context), "select the device"));
    *capture_mode = GS_CU_RELAXED_CAPTURE;
    (void)gs_cu.cuThreadExchangeStreamCaptureMode(capture_mode);
    return GS_OK;
}

static gs_status leave(int capture_mode, gs_status status) {
    void *left = NULL;
    (void)gs_cu.cuThreadExchangeStreamCaptureMode(&capture_mode);
    (void)gs_cu.cuCtxPopCurrent_v2(&left);
    return status;
}

// The stream is non-blocking, so that it is not ordered with the legacy default stream.
static gs_status require_stream(gs_cuda_state *cuda) {
    gs_lock(&setting_up);
    const int result = cuda->stream ? 0 : gs_cu.cuStreamCreate(&cuda->stream, GS_CU_NON_BLOCKING);
    gs_unlock(&setting_up);
    return gs_cu_check(result, "create a stream");
}

gs_status gs_cuda_stream_of(gs_context *context, void **stream) {
    int mode = 0;
    GS_TRY(enter(context, &mode));
    GS_TRY(leave(mode, require_stream(&context->cuda)));
    *stream = context->cuda.stream;
    return GS_OK;
}

void gs_cuda_close(gs_context *context) {
    gs_cuda_state *cuda = &context->cuda;
    int mode = 0;
    if (cuda->stream && enter(context, &mode) == GS_OK) {
        (void)gs_cu.cuStreamSynchronize(cuda->stream);
        (void)gs_cu.cuStreamDestroy_v2(cuda->stream);
        (void)gs_cu.cuMemFree_v2(cuda->anchor);
        (void)leave(mode, GS_OK);
    }
}

// Waiting for borrowers
//
// A borrower may use any stream, so only a wait for the whole context will do. cuCtxSynchronize
// would invalidate every graph capture that is under way, and CUDA cannot be asked whether there is
// one. cuMemFree waits for the same work and leaves captures alone, so the wait frees a byte.

static int free_a_byte(void) {
    uint64_t byte = 0;
    const int result = gs_cu.cuMemAlloc_v2(&byte, 1);
    return result ? result : gs_cu.cuMemFree_v2(byte);
}

static void finish_slowly(void *has_finished) {
    for (const uint64_t end = gs_nanoseconds() + 2000000; gs_nanoseconds() < end;) {
    }
    *(atomic_bool *)has_finished = true;
}

// CUDA's manual says only that cuMemFree "may" wait, so this tries it on a slow piece of work.
static int choose_wait_method(gs_cuda_state *cuda) {
    gs_lock(&setting_up);
    int result = cuda->anchor ? 0 : gs_cu.cuMemAlloc_v2(&cuda->anchor, 1);
    gs_unlock(&setting_up);
    result = result
                 ? result
                 : gs_cu.cuLaunchHostFunc(cuda->stream, finish_slowly, &cuda->trial_has_finished);
    result = result ? result : free_a_byte();
    if (result == 0) {
        cuda->wait_method =
            cuda->trial_has_finished ? GS_WAIT_BY_FREEING : GS_WAIT_BY_SYNCHRONIZING;
    }
    return result;
}

static gs_status wait_for_all_streams(gs_cuda_state *cuda) {
    GS_TRY(require_stream(cuda));
    int result = cuda->wait_method == GS_WAIT_UNTRIED ? choose_wait_method(cuda) : 0;
    // Other threads cannot launch kernels while cuMemFree waits. The input's producer has ordered
    // its work before this stream, so waiting for that first usually leaves little.
    result = result ? result : gs_cu.cuStreamSynchronize(cuda->stream);
    if (result == 0) {
        result = cuda->wait_method == GS_WAIT_BY_FREEING ? free_a_byte() : gs_cu.cuCtxSynchronize();
    }
    return gs_cu_check(result, "finish its work");
}

gs_status gs_cuda_wait(const gs_buffer *buffer) {
    if (!buffer->is_lent) {
        return GS_OK;
    }
    int mode = 0;
    GS_TRY(enter(buffer->context, &mode));
    return leave(mode, wait_for_all_streams(&buffer->context->cuda));
}

// Mapping

static gs_status import(gs_buffer *buffer) {
    gs_cu_import from = {.type = GS_CU_OPAQUE_FILE, .flags = GS_CU_DEDICATED};
    size_t size = 0;
    GS_TRY(gs_buffer_export(buffer, &from.file, &size));
    from.size = size;
    void *memory = NULL;
    int result = gs_cu.cuImportExternalMemory(&memory, &from);
    if (result != 0) {
        gs_close_file(from.file); // CUDA takes over the file only on success.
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
    int mode = 0;
    // Errors are of no use here: CUDA may have shut down, as the process ends.
    if (enter(buffer->context, &mode) == GS_OK) {
        (void)gs_cuda_wait(buffer);
        (void)gs_cu.cuMemFree_v2(buffer->cuda_address);
        (void)gs_cu.cuDestroyExternalMemory(buffer->cuda_memory);
        (void)leave(mode, GS_OK);
    }
}

gs_status gs_cuda_lend(gs_buffer *buffer, void **address) {
    int mode = 0;
    GS_TRY(enter(buffer->context, &mode));
    GS_TRY(leave(mode, map(buffer)));
    buffer->is_lent = true;
    *address = (void *)(uintptr_t)buffer->cuda_address; // NOLINT(performance-no-int-to-ptr)
    return GS_OK;
}

// Copying

static gs_status copy(gs_buffer *buffer, const gs_array *array, bool writes_array) {
    gs_cuda_state *cuda = &buffer->context->cuda;
    GS_TRY(map(buffer));
    GS_TRY(require_stream(cuda));
    GS_TRY(gs_cuda_wait(buffer));
    gs_lock(&setting_up);
    const gs_status status = gs_cuda_start_copy(cuda, buffer->cuda_address, array, writes_array);
    gs_unlock(&setting_up);
    GS_TRY(status);
    return gs_cu_check(gs_cu.cuStreamSynchronize(cuda->stream), "finish a copy");
}

gs_status gs_cuda_read(gs_buffer *target, const gs_array *source) {
    int mode = 0;
    GS_TRY(enter(target->context, &mode));
    return leave(mode, copy(target, source, false));
}

gs_status gs_cuda_write(gs_buffer *source, const gs_array *target) {
    int mode = 0;
    GS_TRY(enter(source->context, &mode));
    return leave(mode, copy(source, target, true));
}
