// Sorts the ragged rows of a host array.
#pragma once

#include "common/ragged.h"

// Reorders the carried arrays too, unless there are more than GS_MAX_CARRIED.
gs_status gs_cpu_sort_ragged(const gs_request *request, gs_cancel *cancel);
