// The way out for an operation whose kernels need more than the baseline, on a device that has no
// more: the GPU sorts the rows, and the CPU computes the outputs from a copy of them.
#pragma once

#include "vulkan/ops/resident.h"

// Only for an operation with one input, whose outputs do not depend on the order within a row.
gs_status gs_finish_on_host(const gs_job *job, gs_runner *runner);
