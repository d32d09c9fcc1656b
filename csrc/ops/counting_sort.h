// "counting_sort": a stable sort of host elements by small integer codes, which brings the members
// of each group together. All arrays are 1-D and dense, and all but the counts have one length.
#pragma once

#include "ops/operation.h"

// The inputs.
enum {
    GS_COUNTING_CODES,  // uint32. A code past the last count is taken as the last.
    GS_COUNTING_SOURCE, // The elements. If it is absent, each element is its own position.
};

// The outputs.
enum {
    GS_COUNTING_COUNTS, // How often each code occurs, as ptrdiff_t. It must not be empty.
    GS_COUNTING_TARGET, // The elements in their new order. Optional.
};

// The parameters.
enum {
    GS_COUNTING_UNDOES, // If set, the source is in the order of the codes, and is put back.
};

gs_check_function gs_check_counting_sort;
gs_run_function gs_cpu_counting_sort;
