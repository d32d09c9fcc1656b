// Sorts a list of segments: the rows of a ragged array, or the buckets of a long row.
//
// The device bins them by size class and the host reads the counts, so only the classes that occur
// are compiled and run. Each class is then sorted as equal rows would be.
#pragma once

#include "vulkan/plan/runner.h"
#include "vulkan/sort/plans.h"

// Adds the dispatches for one size class to a plan, as gs_plan_segments does.
typedef void gs_class_planner(gs_plan *plan, const gs_gpu *gpu, const gs_request *sort,
                              gs_segments segments);

// Records the sort, after waiting for the counts. `segments.longest` and `.most_kept` are ignored.
// A span of GS_BAD_LENGTH gives GS_INVALID_ARGUMENT, before anything is written.
gs_status gs_sort_segments(gs_runner *runner, const gs_request *sort, gs_segments segments,
                           gs_class_planner *plan_class);
