// The few functions of NVIDIA's libcuda that share memory. It comes with the graphics driver, and
// is opened at first use, so gpusort needs no CUDA toolkit.
#pragma once

#include "common/status.h"

// CUDA_EXTERNAL_MEMORY_HANDLE_DESC.
typedef struct gs_cu_import {
    int type;
    union {
        int file;
        void *other_handles[2];
    };
    uint64_t size;
    unsigned flags;
    unsigned reserved[16];
} gs_cu_import;

enum {
    GS_CU_OPAQUE_FILE = 1,     // A type of external memory.
    GS_CU_DEDICATED = 1,       // A flag of external memory.
    GS_CU_NON_BLOCKING = 1,    // A flag of a stream.
    GS_CU_RELAXED_CAPTURE = 2, // A thread's capture mode.
};

// CUDA_EXTERNAL_MEMORY_BUFFER_DESC.
typedef struct gs_cu_mapping {
    uint64_t offset;
    uint64_t size;
    unsigned flags;
    unsigned reserved[16];
} gs_cu_mapping;

// Each returns a CUresult. Devices are ints, addresses uint64_t, and other handles pointers.
#define GS_CUDA_FUNCTIONS(X)                                                                       \
    X(cuCtxPopCurrent_v2, void **context)                                                          \
    X(cuCtxPushCurrent_v2, void *context)                                                          \
    X(cuCtxSynchronize, void)                                                                      \
    X(cuDestroyExternalMemory, void *memory)                                                       \
    X(cuDeviceGet, int *device, int ordinal)                                                       \
    X(cuDeviceGetUuid_v2, uint8_t *uuid, int device)                                               \
    X(cuDevicePrimaryCtxRetain, void **context, int device)                                        \
    X(cuExternalMemoryGetMappedBuffer, uint64_t *address, void *memory, const gs_cu_mapping *)     \
    X(cuGetErrorString, int result, const char **text)                                             \
    X(cuImportExternalMemory, void **memory, const gs_cu_import *)                                 \
    X(cuInit, unsigned flags)                                                                      \
    X(cuLaunchHostFunc, void *stream, void (*function)(void *), void *argument)                    \
    X(cuLaunchKernel, void *kernel, unsigned blocks, unsigned, unsigned, unsigned threads,         \
      unsigned, unsigned, unsigned shared_bytes, void *stream, void **arguments, void **extra)     \
    X(cuMemAlloc_v2, uint64_t *address, size_t bytes)                                              \
    X(cuMemFree_v2, uint64_t address)                                                              \
    X(cuMemcpyDtoDAsync_v2, uint64_t target, uint64_t source, size_t bytes, void *stream)          \
    X(cuModuleGetFunction, void **kernel, void *module, const char *name)                          \
    X(cuModuleLoadData, void **module, const void *text)                                           \
    X(cuStreamCreate, void **stream, unsigned flags)                                               \
    X(cuStreamDestroy_v2, void *stream)                                                            \
    X(cuStreamSynchronize, void *stream)                                                           \
    X(cuThreadExchangeStreamCaptureMode, int *mode)

typedef struct gs_cuda_functions {
#define GS_DECLARE(name, ...) int (*(name))(__VA_ARGS__);
    GS_CUDA_FUNCTIONS(GS_DECLARE)
#undef GS_DECLARE
} gs_cuda_functions;

extern gs_cuda_functions gs_cu;

// Fills gs_cu. False if the library is missing, too old or cannot start.
bool gs_cu_start(void);

// Turns a result into a status. `action` completes the sentence "CUDA could not ...".
gs_status gs_cu_check(int result, const char *action);
