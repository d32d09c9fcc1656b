#include "vulkan/sort/segments.h"

#include "vulkan/sort/segments_constants.h"

extern const gs_shader gs_size_classes_shader;

static const gs_shape binning_shape = {128, 8};

typedef struct binning {
    gs_runner *runner;
    gs_segments all;
    gs_class_planner *plan_class;
    gs_buffer *counters; // The device's copy of `classes`.
    gs_buffer *list;
    gs_size_class classes[GS_SIZE_CLASSES];
} binning;

// Counts the classes, or lists their spans once there is a list.
static gs_status record_binning(const binning *b) {
    const gs_size_classes_constants constants = {
        .spans = gs_address_of(b->runner, b->all.spans),
        .kept_offsets = b->all.kept_offsets,
        .classes = b->counters->address,
        .list = b->list ? b->list->address : 0,
        .count = b->all.count,
    };
    const gs_dispatch dispatch =
        gs_elementwise(b->runner->gpu, &gs_size_classes_shader, binning_shape, b->all.count, 4,
                       &constants, sizeof constants);
    return gs_runner_dispatch(b->runner, &dispatch);
}

// Every class that is planned alone pays two dispatches for each merge pass. So neighbouring
// classes that need equally many passes are planned as one.
static bool can_join(const binning *b, const gs_request *sort, gs_segments joined, size_t longest) {
    if (b->all.kept_offsets) {
        return false; // A selection needs rows of like lengths.
    }
    gs_planned_dispatch dispatches[2][GS_MAX_STEPS];
    gs_plan plans[2] = {{.dispatches = dispatches[0]}, {.dispatches = dispatches[1]}};
    gs_plan_segments(&plans[0], b->runner->gpu, sort, joined);
    joined.longest = longest;
    gs_plan_segments(&plans[1], b->runner->gpu, sort, joined);
    return plans[0].count > 1 && plans[0].count == plans[1].count;
}

static void plan_classes(const binning *b, const gs_request *sort, gs_plan *plan) {
    gs_segments next = {.spans.offset = b->list->address, .source = b->all.source};
    for (const gs_size_class *it = b->classes; it < b->classes + GS_SIZE_CLASSES; it++) {
        if (it->count > 0 && next.count > 0 && !can_join(b, sort, next, it->longest)) {
            b->plan_class(plan, b->runner->gpu, sort, next);
            next.spans.offset += next.count * GS_SPAN_SIZE;
            next.count = next.most_kept = 0;
        }
        next.count += it->count;
        next.longest = gs_max(next.longest, it->longest);
        next.most_kept = gs_max(next.most_kept, it->most_kept);
    }
    b->plan_class(plan, b->runner->gpu, sort, next);
}

static gs_status bin_and_sort(binning *b, const gs_request *sort, gs_plan *plan) {
    gs_runner *runner = b->runner;
    GS_TRY(gs_runner_zeros(runner, sizeof b->classes, &b->counters));
    GS_TRY(record_binning(b));
    GS_TRY(gs_runner_read(runner, b->counters, b->classes, sizeof b->classes));
    if (b->classes[0].count > 0) {
        return gs_fail(GS_INVALID_ARGUMENT,
                       "offsets must start at 0, never fall, and end at the array's length");
    }
    size_t spans = 0;
    size_t classes = 0;
    for (size_t i = 0; i < GS_SIZE_CLASSES; i++) {
        spans += b->classes[i].count;
        classes += b->classes[i].count > 0;
    }
    if (spans == 0) {
        return GS_OK;
    }
    GS_TRY(gs_runner_scratch(runner, spans * GS_SPAN_SIZE, &b->list));
    GS_TRY(record_binning(b));
    plan->dispatches = malloc(classes * GS_MAX_DISPATCHES * sizeof *plan->dispatches);
    if (!plan->dispatches) {
        return gs_out_of_host_memory("plan a sort");
    }
    plan_classes(b, sort, plan);
    return gs_record_plan(runner, sort, plan);
}

gs_status gs_sort_segments(gs_runner *runner, const gs_request *sort, gs_segments segments,
                           gs_class_planner *plan_class) {
    binning b = {.runner = runner, .all = segments, .plan_class = plan_class};
    gs_plan plan = {0};
    const gs_status status = bin_and_sort(&b, sort, &plan);
    free(plan.dispatches);
    return status;
}
