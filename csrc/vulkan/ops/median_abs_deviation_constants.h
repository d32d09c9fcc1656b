// The push constants of the kernel that finds median absolute deviations.
#ifndef GS_MEDIAN_ABS_DEVIATION_CONSTANTS_H
#define GS_MEDIAN_ABS_DEVIATION_CONSTANTS_H

#include "vulkan/ops/sorted_rows_constants.h"

GS_STRUCT(gs_mad_constants) {
    gs_sorted_rows sorted;
    gs_u64 table; // As shaders/ops/median_abs_deviation.comp describes it.
    gs_u64 result;
};

#endif
