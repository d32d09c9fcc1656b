// "median_abs_deviation": the median distance of each row's elements from their median, divided by
// a scale. Each step is rounded to the output's precision, as in SciPy.
//
// Inputs      The values, which are not times, and optionally a mask.
// Output      A reduction (see gs_check_reduction) with one float for each row. A row gives NaN if
//             no element counts, if a NaN is not skipped, or if its median is not finite.
// Parameters  Whether NaN is skipped, and the scale, which is finite and not zero.
// Report      Not zero if any element that is not masked is NaN.
#pragma once

#include "ops/operation.h"

enum {
    GS_MAD_SKIPS_NAN,
    GS_MAD_SCALE,
};

gs_check_function gs_check_median_abs_deviation;
gs_run_function gs_cpu_median_abs_deviation, gs_resident_median_abs_deviation;
