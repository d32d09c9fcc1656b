// Plans sorts that keep only the first k elements of each row.
#pragma once

#include "vulkan/sort/plans.h"

// Equal rows. k is the length of the outputs, and may be that of the input.
void gs_plan_top_k(gs_plan *plan, const gs_gpu *gpu, const gs_request *sort);

// Segments of one size class. At least the first `most_kept` elements of each, or all of them if
// that is 0, are put in order at the segment's own place in the outputs.
void gs_plan_top_k_of_segments(gs_plan *plan, const gs_gpu *gpu, const gs_request *sort,
                               gs_segments segments);
