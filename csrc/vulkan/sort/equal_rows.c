// Chooses how to sort a resident array.
#include "vulkan/backend.h"
#include "vulkan/sort/equal_rows.h"
#include "vulkan/ops/ragged_sort.h"
#include "vulkan/sort/segments.h"

gs_status gs_record_sort(gs_runner *runner, const gs_request *request) {
    gs_planned_dispatch dispatches[2 * GS_MAX_STEPS];
    gs_plan plan = {.dispatches = dispatches};
    gs_planned_dispatch collecting;
    gs_leftovers leftovers = {.collecting.dispatches = &collecting};
    const bool is_sampled = gs_plan_sample_sort(&plan, runner->gpu, request, &leftovers);
    if (!is_sampled) {
        gs_plan_merge_sort(&plan, runner->gpu, request);
    }
    GS_TRY(gs_record_plan(runner, request, &plan));
    if (!is_sampled) {
        return GS_OK;
    }
    uint32_t has_leftovers = 0;
    GS_TRY(
        gs_runner_read(runner, runner->scratch[GS_TABLES], &has_leftovers, sizeof has_leftovers));
    if (!has_leftovers) {
        return GS_OK;
    }
    GS_TRY(gs_record_plan(runner, request, &leftovers.collecting));
    return gs_sort_segments(runner, request, leftovers.segments);
}

gs_status gs_resident_sort(const gs_gpu *gpu, const gs_request *request, gs_cancel *cancel) {
    if (request->offsets.buffer) {
        return gs_sort_ragged(gpu, request, cancel);
    }
    gs_runner runner;
    const gs_status opened = gs_runner_open(gpu, cancel, request->profile, &runner);
    return gs_runner_finish(&runner, opened ? opened : gs_record_sort(&runner, request));
}
