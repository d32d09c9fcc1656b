#include "vulkan/sort/equal_rows.h"

#include "vulkan/sort/segments.h"

gs_status gs_record_sort(gs_runner *runner, const gs_request *request) {
    gs_planned_dispatch dispatches[GS_MAX_DISPATCHES];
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
    return gs_sort_segments(runner, request, leftovers.segments, gs_plan_segments);
}
