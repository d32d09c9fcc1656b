// Sorts the ragged rows of a resident array.
#pragma once

#include "vulkan/plan/runner.h"

gs_status gs_record_ragged_sort(gs_runner *runner, const gs_request *request);
