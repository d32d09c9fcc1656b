// Runs the window kernels on buffers of the device.
#pragma once

#include "vulkan/device.h"
#include "vulkan/windows/problem.h"

enum {
    // Shaders count in 31 bits, and add a window and a tile to the length of an axis.
    GS_MOST_WINDOW_ELEMENTS = (1U << 31) - (1U << 29)
};

typedef struct gs_window_run {
    const gs_gpu *gpu;
    gs_cancel *cancel;
    gs_profile *profile;
    // Set, with no failure, if gs_choose_window_tiling found no way. The result is then incomplete.
    bool is_beyond_device;
} gs_window_run;

// Neither buffer has more than GS_MOST_WINDOW_ELEMENTS in a plane.
gs_status gs_run_resident_windows(gs_window_run *run, const gs_window_problem *problem,
                                  gs_buffer *source, gs_buffer *result);
