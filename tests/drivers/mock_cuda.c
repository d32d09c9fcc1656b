// A libcuda.so.1 whose device memory is the host's. Work waits in a queue until somebody waits for
// its stream, so a missing wait gives a wrong result every time. The tests use it from one thread.
#include "vulkan/driver/cuda_copy.h"
#include "vulkan/driver/cuda_library.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// NOLINTBEGIN(misc-use-internal-linkage,performance-no-int-to-ptr)
// What to pose as. Vulkan's twin is the second device.
int64_t device_count = 2, import_result, mapping_result, frees_without_waiting;

// What happened.
int64_t starts, imports, live_imports, live_mappings, live_streams, launches, context_depth;
int64_t capture_mode;
int64_t waits_for_all, waits_with_gil;
int64_t capture_hazards; // Calls that would invalidate another thread's graph capture.

enum {
    INVALID_DEVICE = 101,
    INVALID_CONTEXT = 201,
    MAX_QUEUED = 64,
    ALLOCATION = 1, // The address of whatever cuMemAlloc gives.
};

static struct queued_copy {
    gs_cuda_copy job;
    void *stream;
} queue[MAX_QUEUED];
static int queued;
static void (*queued_function)(void *);
static void *its_argument;

static int enqueue(gs_cuda_copy job, void *stream) {
    if (queued == MAX_QUEUED) {
        abort();
    }
    capture_hazards += !stream; // The legacy stream waits for others.
    queue[queued++] = (struct queued_copy){job, stream};
    return 0;
}

// Also stands for a kernel of another library's.
int cuMemcpyDtoDAsync_v2(uint64_t target, uint64_t source, size_t bytes, void *stream) {
    return enqueue((gs_cuda_copy){target, source, bytes, 1, false, {{bytes, 1}}}, stream);
}

int cuLaunchKernel(void *kernel, unsigned blocks, unsigned y, unsigned z, unsigned threads,
                   unsigned thread_y, unsigned thread_z, unsigned shared, void *stream,
                   void **arguments, void **extra) {
    (void)shared, (void)extra;
    const gs_cuda_copy *job = arguments[0];
    launches++;
    const uint64_t all = (uint64_t)blocks * y * z * threads * thread_y * thread_z;
    return kernel && context_depth && all >= job->count ? enqueue(*job, stream) : INVALID_CONTEXT;
}

int cuLaunchHostFunc(void *stream, void (*function)(void *), void *argument) {
    queued_function = function;
    its_argument = argument;
    return stream ? 0 : INVALID_CONTEXT;
}

// What a DLPack producer does with an event: `stream` is to wait for the work now on `earlier`.
void order_streams(const void *earlier, void *stream) {
    for (int i = 0; i < queued; i++) {
        queue[i].stream = queue[i].stream == earlier ? stream : queue[i].stream;
    }
}

static void run_copy(const gs_cuda_copy *job) {
    for (uint64_t i = 0; i < job->count; i++) {
        char *dense = (char *)job->dense + (i * job->element_size);
        char *strided = (char *)job->strided;
        const struct gs_cuda_axis *axis = job->axes;
        for (uint64_t rest = i; rest; rest /= axis++->length) {
            strided += (int64_t)(rest % axis->length) * axis->stride;
        }
        memcpy(job->writes_strided ? strided : dense, job->writes_strided ? dense : strided,
               job->element_size);
    }
}

// A null stream means all of them.
static int wait_for(const void *stream) {
    int (*holds_gil)(void) = (int (*)(void))dlsym(dlopen(NULL, RTLD_NOW), "PyGILState_Check");
    waits_with_gil += holds_gil && holds_gil();
    waits_for_all += !stream;
    if (queued_function) {
        queued_function(its_argument);
        queued_function = NULL;
    }
    int left = 0;
    for (int i = 0; i < queued; i++) {
        if (!stream || queue[i].stream == stream) {
            run_copy(&queue[i].job);
        } else {
            queue[left++] = queue[i];
        }
    }
    queued = left;
    return context_depth ? 0 : INVALID_CONTEXT;
}

static void note_unless_relaxed(void) {
    capture_hazards += capture_mode != GS_CU_RELAXED_CAPTURE;
}

int cuCtxSynchronize(void) {
    capture_hazards++;
    return wait_for(NULL);
}

int cuStreamSynchronize(void *stream) {
    note_unless_relaxed();
    return wait_for(stream);
}

int cuStreamCreate(void **stream, unsigned flags) {
    capture_hazards += flags != GS_CU_NON_BLOCKING;
    live_streams++;
    *stream = &live_streams;
    return 0;
}

int cuStreamDestroy_v2(void *stream) {
    live_streams -= stream == &live_streams;
    return 0;
}

int cuThreadExchangeStreamCaptureMode(int *mode) {
    const int previous = (int)capture_mode;
    capture_mode = *mode;
    *mode = previous;
    return 0;
}

int cuInit(unsigned flags) {
    starts++;
    return (int)flags;
}

int cuGetErrorString(int result, const char **text) {
    *text = result ? "as the mock was told" : NULL;
    return 0;
}

int cuDeviceGet(int *device, int ordinal) {
    *device = ordinal;
    return ordinal < device_count ? 0 : INVALID_DEVICE;
}

int cuDeviceGetUuid_v2(uint8_t *uuid, int device) {
    memset(uuid, device, 16);
    return 0;
}

int cuDevicePrimaryCtxRetain(void **context, int device) {
    *context = queue;
    return device == 1 ? 0 : INVALID_DEVICE;
}

int cuCtxPushCurrent_v2(void *context) {
    context_depth++;
    return context == queue ? 0 : INVALID_CONTEXT;
}

int cuCtxPopCurrent_v2(void **context) {
    *context = queue;
    context_depth--;
    return 0;
}

int cuImportExternalMemory(void **memory, const gs_cu_import *from) {
    note_unless_relaxed();
    if (import_result || !context_depth || read(from->file, (void *)memory, sizeof *memory) < 0) {
        return import_result ? (int)import_result : INVALID_CONTEXT;
    }
    imports++;
    live_imports++;
    return close(from->file);
}

int cuExternalMemoryGetMappedBuffer(uint64_t *address, void *memory, const gs_cu_mapping *part) {
    *address = (uintptr_t)memory + part->offset;
    live_mappings += mapping_result == 0;
    return (int)mapping_result;
}

int cuMemAlloc_v2(uint64_t *address, size_t bytes) {
    note_unless_relaxed();
    *address = bytes ? ALLOCATION : 0;
    return 0;
}

int cuMemFree_v2(uint64_t address) {
    note_unless_relaxed();
    live_mappings -= address > ALLOCATION && context_depth;
    return address && !frees_without_waiting ? wait_for(NULL) : 0;
}

int cuDestroyExternalMemory(void *memory) {
    live_imports -= memory && context_depth;
    return 0;
}

int cuModuleLoadData(void **module, const void *text) {
    *module = (void *)text;
    return 0;
}

int cuModuleGetFunction(void **kernel, void *module, const char *name) {
    *kernel = strstr(module, name);
    return 0;
}
// NOLINTEND(misc-use-internal-linkage,performance-no-int-to-ptr)
