// "sigma_clipped_stats": astropy's mean, median and standard deviation of each row, once outliers
// have been clipped. clipping_rounds.h defines them.
//
// Inputs      The values, which are not times, and optionally a mask. NaN and infinities never
//             count.
// Outputs     Reductions (see gs_check_reduction) with one float for each row, of a dtype that
//             holds every value. clipping_rule.h gives their order. The two bounds are optional.
// Parameters  As below.
#pragma once

#include "ops/clipping_rule.h"
#include "ops/operation.h"

enum {
    GS_CLIP_SIGMA_LOWER,
    GS_CLIP_SIGMA_UPPER,
    GS_CLIP_MOST_ROUNDS,
    GS_CLIP_CENTRES_ON_MEAN, // Otherwise on the median.
    GS_CLIP_SPREADS_BY_MAD,  // Otherwise by the standard deviation.
    GS_CLIP_DDOF,
};

gs_clipping_rule gs_clipping_rule_of(const gs_call *call);

gs_check_function gs_check_sigma_clipping;
gs_run_function gs_cpu_sigma_clipping, gs_resident_sigma_clipping;
