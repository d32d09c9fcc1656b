// Sorts a resident array, or keeps the first elements of each sorted row.
#include "vulkan/backend.h"
#include "vulkan/ops/ragged_sort.h"
#include "vulkan/select/top_k.h"
#include "vulkan/sort/equal_rows.h"

static gs_status record(gs_runner *runner, const gs_request *request) {
    if (request->offsets.buffer) {
        return gs_record_ragged_sort(runner, request);
    }
    if (gs_size_of(gs_output_of(request)) == gs_size_of(&request->input)) {
        return gs_record_sort(runner, request);
    }
    gs_planned_dispatch dispatches[GS_MAX_DISPATCHES];
    gs_plan plan = {.dispatches = dispatches};
    gs_plan_top_k(&plan, runner->gpu, request);
    return gs_record_plan(runner, request, &plan);
}

gs_status gs_resident_sort(const gs_gpu *gpu, const gs_request *request, gs_cancel *cancel) {
    gs_runner runner;
    const gs_status opened = gs_runner_open(gpu, cancel, request->profile, &runner);
    return gs_runner_finish(&runner, opened ? opened : record(&runner, request));
}
