// Sorts the ragged rows of a resident array.
#pragma once

#include "vulkan/plan/runner.h"

gs_status gs_sort_ragged(const gs_gpu *gpu, const gs_request *request, gs_cancel *cancel);
