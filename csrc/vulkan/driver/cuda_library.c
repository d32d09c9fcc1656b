#include "vulkan/driver/cuda_library.h"

#include "system/os.h"

enum {
    OUT_OF_MEMORY = 2 // A CUresult.
};

gs_cuda_functions gs_cu;

static bool load(void) {
    bool complete = true;
#define GS_LOAD(name, ...)                                                                         \
    gs_cu.name = (int (*)(__VA_ARGS__))gs_find_in_library("libcuda.so.1", #name);                  \
    complete &= gs_cu.name != NULL;
    GS_CUDA_FUNCTIONS(GS_LOAD)
#undef GS_LOAD
    return complete;
}

bool gs_cu_start(void) {
    static gs_mutex starting = GS_MUTEX_INIT;
    static bool has_started;
    gs_lock(&starting);
    has_started = has_started || (load() && gs_cu.cuInit(0) == 0);
    const bool is_ready = has_started;
    gs_unlock(&starting);
    return is_ready;
}

gs_status gs_cu_check(int result, const char *action) {
    if (result == 0) {
        return GS_OK;
    }
    const char *text = NULL;
    (void)gs_cu.cuGetErrorString(result, &text);
    return gs_fail(result == OUT_OF_MEMORY ? GS_OUT_OF_MEMORY : GS_DEVICE_FAILURE,
                   "CUDA could not %s: %s (CUresult %d)", action, text ? text : "unknown", result);
}
