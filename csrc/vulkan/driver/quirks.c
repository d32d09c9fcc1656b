#include "vulkan/driver/quirks.h"

enum {
    ANY = 0,
    APPLE = 0x106B,
    INTEL = 0x8086,
    HONEYKRISP = 26, // Mesa's driver for Apple GPUs. Older registries lack its id.
};

static const struct {
    gs_quirk quirk;
    VkDriverId driver;
    uint32_t vendor;
    uint32_t mended_in; // The first driverVersion without the quirk, or 0.
} rows[] = {
    // Constants that size an array become Metal macros, which it defines only from 1.3.0.
    {GS_IGNORES_SPECIALIZED_SIZES, VK_DRIVER_ID_MOLTENVK, ANY, 10300},
    // Each dispatch declares every addressable buffer to Metal, and retains none of them.
    {GS_FREES_ONLY_WHEN_IDLE, VK_DRIVER_ID_MOLTENVK, ANY, 0},
    // A shader's variants share a map, which is searched and grown outside any lock.
    {GS_COMPILES_ONE_AT_A_TIME, VK_DRIVER_ID_MOLTENVK, ANY, 0},
    // The device id holds the system's version and the GPU's family, so an update changes it.
    {GS_IDS_NAME_NO_MODEL, VK_DRIVER_ID_MOLTENVK, APPLE, 0},
    // It reports 4 to 32 lanes and cannot be asked for a size, but Apple's GPUs compute in 32.
    {GS_RUNS_WIDEST_SUBGROUPS, VK_DRIVER_ID_MOLTENVK, APPLE, 0},
    // Every chip has lavapipe's ids.
    {GS_IDS_NAME_NO_MODEL, HONEYKRISP, ANY, 0},
    // Each submission adds all addressable memory to the recorded job, where it stays once freed.
    {GS_CANNOT_REPLAY, VK_DRIVER_ID_MESA_V3DV, ANY, 0},
    // It compiles at a pipeline's first dispatch, which takes seconds and would delay Ctrl-C.
    {GS_COMPILES_AT_FIRST_DISPATCH, VK_DRIVER_ID_MESA_LLVMPIPE, ANY, 0},
    // A subgroup of 32 halves each lane's registers. Mesa before Xe2 avoids that size.
    {GS_PREFERS_16_LANES, ANY, INTEL, 0},
    // CUDA can map its exported memory. That needs dedicated allocations, which are quicker too.
    {GS_SHARES_WITH_CUDA, VK_DRIVER_ID_NVIDIA_PROPRIETARY, ANY, 0},
};

unsigned gs_quirks_of(const VkPhysicalDeviceProperties *device, VkDriverId driver) {
    unsigned quirks = 0;
    for (size_t i = 0; i < sizeof rows / sizeof *rows; i++) {
        if ((rows[i].driver == ANY || rows[i].driver == driver) &&
            (rows[i].vendor == ANY || rows[i].vendor == device->vendorID) &&
            (rows[i].mended_in == 0 || device->driverVersion < rows[i].mended_in)) {
            quirks |= rows[i].quirk;
        }
    }
    return quirks;
}
