// Streams host arrays of any size through the window kernels, in pieces with their halos.
#pragma once

#include "vulkan/windows/resident.h"

gs_status gs_stream_windows(gs_window_run *run, const gs_window_problem *problem, char *source,
                            char *result);
