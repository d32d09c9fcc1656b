// "replace_masked": copies a 1-D host array, with one given value in every masked place. That is
// how a mask reaches the sorts, which know none. Only bits are moved, so all elements are passed as
// unsigned integers of their size.
#pragma once

#include "ops/operation.h"

// The inputs are GS_ROW_VALUES and GS_ROW_MASK. The one output is dense, and like the values.

// The parameters.
enum {
    GS_REPLACEMENT, // An array of one element, which is like the values too.
};

gs_check_function gs_check_replace_masked;
gs_run_function gs_cpu_replace_masked;
