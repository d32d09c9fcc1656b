// Sorts the ragged rows of a host array, but none of the arrays that it carries.
#pragma once

#include "common/ragged.h"

gs_status gs_cpu_sort_ragged(const gs_request *request, gs_cancel *cancel);
