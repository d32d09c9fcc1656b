// Fails each call of the sharing with CUDA in turn. The mocks of tests/drivers pose as NVIDIA's two
// libraries, and CUDA's memory is the host's.
#include "vulkan_scenario.h"

#include "system/os.h"
#include "vulkan/driver/cuda_library.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum {
    COUNT = 300,
    NVIDIA = 4,    // A VkDriverId.
    NO_MEMORY = 2, // A CUresult.
};

static gs_cuda_functions real;

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are parameter lists.
#define FALLIBLE(name, parameters, arguments)                                                      \
    static int faulty_##name parameters {                                                          \
        return strikes(OUT_OF_MEMORY) ? NO_MEMORY : real.name arguments;                           \
    }
// NOLINTEND(bugprone-macro-parentheses)

// clang-format off
FALLIBLE(cuCtxPushCurrent_v2, (void *context), (context))
FALLIBLE(cuDevicePrimaryCtxRetain, (void **context, int device), (context, device))
FALLIBLE(cuExternalMemoryGetMappedBuffer,
         (uint64_t *address, void *memory, const gs_cu_mapping *part), (address, memory, part))
FALLIBLE(cuImportExternalMemory, (void **memory, const gs_cu_import *from), (memory, from))
FALLIBLE(cuLaunchKernel,
         (void *kernel, unsigned a, unsigned b, unsigned c, unsigned x, unsigned y, unsigned z,
          unsigned shared, void *stream, void **arguments, void **extra),
         (kernel, a, b, c, x, y, z, shared, stream, arguments, extra))
FALLIBLE(cuMemcpyDtoDAsync_v2, (uint64_t to, uint64_t from, size_t bytes, void *stream),
         (to, from, bytes, stream))
FALLIBLE(cuMemAlloc_v2, (uint64_t *address, size_t bytes), (address, bytes))
FALLIBLE(cuStreamCreate, (void **stream, unsigned flags), (stream, flags))
FALLIBLE(cuModuleGetFunction, (void **kernel, void *module, const char *name), (kernel, module, name))
FALLIBLE(cuModuleLoadData, (void **module, const void *text), (module, text))
// clang-format on

// Work that has failed no longer touches memory either.
static int faulty_cuStreamSynchronize(void *stream) {
    const int result = real.cuStreamSynchronize(stream);
    return strikes(OUT_OF_MEMORY) ? NO_MEMORY : result;
}

static void install_cuda_injection(void) {
    real = gs_cu;
#define REPLACE(name) gs_cu.name = faulty_##name
    REPLACE(cuCtxPushCurrent_v2);
    REPLACE(cuStreamCreate);
    REPLACE(cuStreamSynchronize);
    REPLACE(cuMemAlloc_v2);
    REPLACE(cuDevicePrimaryCtxRetain);
    REPLACE(cuExternalMemoryGetMappedBuffer);
    REPLACE(cuImportExternalMemory);
    REPLACE(cuLaunchKernel);
    REPLACE(cuMemcpyDtoDAsync_v2);
    REPLACE(cuModuleGetFunction);
    REPLACE(cuModuleLoadData);
}

static int64_t *variable_of(const char *library, const char *name) {
    int64_t *variable = gs_find_in_library(library, name);
    REQUIRE(variable);
    return variable;
}

// Reads an array backwards, borrows the buffer, and writes it out densely.
static gs_status round_trip(gs_device *device) {
    const gs_dtype int32 = {GS_SIGNED, 4, false};
    const ptrdiff_t shape[] = {COUNT};
    int32_t source[COUNT];
    int32_t target[COUNT] = {0};
    for (int32_t i = 0; i < COUNT; i++) {
        source[i] = i;
    }
    const gs_array backwards = {(char *)&source[COUNT - 1], NULL, int32, 1, shape,
                                (ptrdiff_t[]){-4}};
    const gs_array dense = {(char *)target, NULL, int32, 1, shape, (ptrdiff_t[]){4}};
    gs_buffer *buffer = NULL;
    void *lent = NULL;
    gs_status status = gs_buffer_acquire_lendable(device, sizeof source, &buffer);
    status = status ? status : gs_cuda_read(buffer, &backwards);
    status = status ? status : gs_cuda_lend(buffer, &lent);
    status = status ? status : gs_cuda_wait(buffer);
    status = status ? status : gs_cuda_write(buffer, &dense);
    for (int32_t i = 0; status == GS_OK && i < COUNT; i++) {
        REQUIRE(target[i] == COUNT - 1 - i);
    }
    REQUIRE(status != GS_OK || (lent && memcmp(lent, target, sizeof target) == 0));
    gs_buffer_release(buffer);
    REQUIRE(*variable_of("libcuda.so.1", "context_depth") == 0);
    return status;
}

// The second trip takes from the pool a buffer that has been lent.
static gs_status two_trips(gs_device *device) {
    const gs_status status = round_trip(device);
    return status ? status : round_trip(device);
}

static int lowest_free_descriptor(void) {
    const int descriptor = dup(STDERR_FILENO);
    gs_close_file(descriptor);
    return descriptor;
}

int main(void) {
    *variable_of("libvulkan.so.1", "driver_id") = NVIDIA;
    start_vulkan();
    const gs_device_info *devices = NULL;
    size_t count = 0;
    REQUIRE(gs_device_list(&devices, &count) == GS_OK);
    if (strcmp(devices->kind, "software") != 0) {
        puts("CUDA: skipped, as the mocks need a software device");
        return 0;
    }
    REQUIRE(gs_cuda_ordinal(0) == 1);
    install_cuda_injection();
    const int descriptor = lowest_free_descriptor();
    const long faults = survive(&(scenario){"CUDA", two_trips, .cold = true}, OUT_OF_MEMORY);
    REQUIRE(*variable_of("libcuda.so.1", "live_imports") == 0);
    REQUIRE(*variable_of("libcuda.so.1", "live_mappings") == 0);
    REQUIRE(*variable_of("libcuda.so.1", "capture_hazards") == 0);
    REQUIRE(lowest_free_descriptor() == descriptor);
    printf("CUDA: survived %ld faults\n", faults);
    return 0;
}
