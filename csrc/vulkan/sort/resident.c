// Chooses how to sort a resident array.
#include "vulkan/sort/ragged.h"
#include "vulkan/sort/segments.h"

static gs_status sort_equal_rows(gs_running_sort *running, const gs_request *request) {
    gs_step steps[2 * GS_MAX_STEPS];
    gs_plan plan = {.steps = steps};
    gs_step collecting;
    gs_leftovers leftovers = {.collecting.steps = &collecting};
    const bool is_sampled = gs_plan_sample_sort(&plan, running->gpu, request, &leftovers);
    if (!is_sampled) {
        gs_plan_merge_sort(&plan, running->gpu, request);
    }
    GS_TRY(gs_record_plan(running, request, &plan));
    if (!is_sampled || (request->profile && request->profile->is_dry_run)) {
        return gs_stream_submit(running->stream);
    }
    uint32_t has_leftovers = 0;
    GS_TRY(
        gs_read_back(running, running->scratch[GS_TABLES], &has_leftovers, sizeof has_leftovers));
    if (!has_leftovers) {
        return GS_OK;
    }
    GS_TRY(gs_record_plan(running, request, &leftovers.collecting));
    return gs_sort_segments(running, request, leftovers.segments);
}

gs_status gs_resident_sort(const gs_gpu *gpu, const gs_request *request, gs_cancel *cancel) {
    if (request->offsets.buffer) {
        return gs_sort_ragged(gpu, request, cancel);
    }
    gs_running_sort running;
    gs_status status = gs_sort_open(gpu, cancel, &running);
    status = status ? status : sort_equal_rows(&running, request);
    const gs_status finished = gs_sort_finish(&running);
    return status ? status : finished;
}
