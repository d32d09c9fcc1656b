// "unique": the distinct elements of a 1-D host array, in sorted order. Zeros of either sign are
// one element, and so are all NaNs.
//
// Input    The values.
// Outputs  As below. Each is as long as the input, since the number that is needed is not known.
// Report   The number of distinct elements.
#pragma once

#include "ops/operation.h"

enum {
    GS_UNIQUE_VALUES, // The first occurrence of each distinct element.
    // The others are optional, and are dense arrays of ptrdiff_t.
    GS_UNIQUE_FIRST_INDICES, // Where each distinct element first occurs.
    GS_UNIQUE_INVERSE,       // For each element of the input, its position among the values.
    GS_UNIQUE_COUNTS,        // How often each distinct element occurs.
};

gs_check_function gs_check_unique;
gs_run_function gs_cpu_unique;
