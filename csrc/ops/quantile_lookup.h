// "quantile_lookup": the quantiles of one row that is not at hand, as when it lies on many
// machines. A first call tells which ranks the quantiles need. Given the elements of those ranks, a
// second call computes the quantiles, with the same bits as "quantiles" would.
//
// Input       For each probability two elements, of the lower and the higher rank, as a 2-D array.
//             None is missing. Until the ranks are known they may be zeros.
// Outputs     One quantile for each probability, of a dtype that "quantiles" could give; and the
//             ranks, as 8-byte integers in the input's shape.
// Parameters  The fields of gs_quantiles, and then the number of the row's elements that count.
#pragma once

#include "ops/quantiles.h"

enum {
    GS_LOOKUP_COUNT = 3 // A parameter.
};

gs_check_function gs_check_quantile_lookup;
gs_run_function gs_cpu_quantile_lookup;
