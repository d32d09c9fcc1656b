// What a driver does that Vulkan's queries do not tell.
#pragma once

#include "vulkan/driver/declarations.h"

typedef enum gs_quirk {
    GS_IGNORES_SPECIALIZED_SIZES = 1 << 0, // It cannot run the kernels.
    GS_FREES_ONLY_WHEN_IDLE = 1 << 1,
    GS_COMPILES_ONE_AT_A_TIME = 1 << 2,
    GS_COMPILES_AT_FIRST_DISPATCH = 1 << 3,
    GS_CANNOT_REPLAY = 1 << 4,
    GS_IDS_NAME_NO_MODEL = 1 << 5,
    GS_RUNS_WIDEST_SUBGROUPS = 1 << 6,
    GS_PREFERS_16_LANES = 1 << 7,
    GS_SHARES_WITH_CUDA = 1 << 8,
} gs_quirk;

// The union of those that apply.
unsigned gs_quirks_of(const VkPhysicalDeviceProperties *device, VkDriverId driver);
