// "weighted_quantiles": NumPy's, by the inverted CDF. A quantile is the first element of the sorted
// row at which the running share of the weights reaches the probability, and is not zero.
//
// Inputs  The values, optionally a mask, and weights in the values' shape. Those are integers,
//         float32 or float64, in the host's byte order. A masked element's weight is never read.
// The output, the parameters and the report are as in quantiles.h. The method is not read.
//
// The call fails with GS_INVALID_ARGUMENT if a weight is negative or not finite, or if the weights
// of the elements that count in some row add up to zero or overflow.
#pragma once

#include "ops/quantiles.h"

gs_check_function gs_check_weighted_quantiles;
gs_run_function gs_cpu_weighted_quantiles;
