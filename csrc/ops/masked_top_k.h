// "masked_top_k": the positions of the first few elements of each row's stable order, on the host,
// where a masked element counts as the last value of the dtype: NaN, NaT or an extreme integer. It
// reads the values and the mask once, and copies neither.
//
// The report is 1 if the outputs were written. It is 0 if the rows are so short, or so many of
// their elements are wanted, that a sort is quicker.
#pragma once

#include "ops/operation.h"

// The inputs are GS_ROW_VALUES and GS_ROW_MASK.

// The outputs, which have the values' shape but for being shorter along the axis.
enum {
    GS_TOP_K_INDICES, // ptrdiff_t.
    GS_TOP_K_MASK,    // That of the elements which the indices name.
};

// The parameters.
enum {
    GS_TOP_K_DESCENDING,
};

gs_check_function gs_check_masked_top_k;
gs_run_function gs_cpu_masked_top_k;
