// The sort as a service to operations.
#pragma once

#include "vulkan/plan/runner.h"

// Records a sort of a resident array's equal rows, whole, after whatever the runner has recorded.
// A runner may record many sorts, unless an output of one of them is its own input.
gs_status gs_record_sort(gs_runner *runner, const gs_request *request);
