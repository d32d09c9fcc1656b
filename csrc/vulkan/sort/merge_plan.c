// Plans merge sorts: a first pass sorts tiles, and each later one joins several runs.
#include "vulkan/sort/merge_constants.h"
#include "vulkan/sort/segments_constants.h"
#include "vulkan/sort/tiling.h"
#include "vulkan/sort/transpose.h"

extern const gs_shader gs_tile_shader, gs_partition_shader, gs_merge_shader,
    gs_merge_by_counting_shader, gs_segments_shader;

enum {
    COUNTING_THREADS = 128,
    LEAST_PARTITION_THREADS = 64,
    MOST_PARTITION_THREADS = 128,
    MOST_PROBES = 16, // Ranking more samples takes longer than the rounds that it saves.
};

static gs_pass pass_of(const gs_planner *p, gs_row_runs source, size_t ways) {
    return (gs_pass){p->rows, source.length, source.run, ways};
}

// The first pass, from the elements of equal rows.
static gs_row_runs add_tile(gs_planner *p, const gs_tiling *t) {
    const gs_row_runs source = {p->block.length, t->run};
    const gs_row_runs target = {p->keep, gs_min(t->run, p->keep)};
    gs_tile_constants *tile = gs_constants_of(
        gs_add_dispatch(p, &gs_tile_shader, t->shape, t->groups, p->rows * source.length));
    gs_use_subgroups(p);
    *tile = (gs_tile_constants){
        .pass = pass_of(p, source, gs_ceil_div(source.length, t->run)),
        .kept_run = target.run,
        .target_length = target.length,
        .source_inner = t->inner,
        .row_slots = t->team * t->shape.items,
        .width = t->width,
        .slabs = t->slabs,
        .shuffle_lanes = t->lanes,
    };
    gs_attach(p, &tile->source, gs_end_pass(p, &tile->target, target, t->inner).keys, 0);
    return target;
}

// The first pass, from listed segments or from items.
static gs_row_runs add_segments(gs_planner *p, const gs_tiling *t) {
    const gs_row_runs sorted = {p->block.length, t->run};
    gs_segments_constants *constants = gs_constants_of(
        gs_add_dispatch(p, &gs_segments_shader, t->shape, t->groups, p->rows * sorted.length));
    gs_use_subgroups(p);
    *constants = (gs_segments_constants){
        .count = p->rows,
        .longest = sorted.length,
        .run = t->run,
        .runs_per_segment = gs_ceil_div(sorted.length, t->run),
        .teams = t->slabs,
        .team_size = t->team,
        .shuffle_lanes = t->lanes,
    };
    gs_attach_items(p, &constants->source, gs_end_pass(p, &constants->target, sorted, 1));
    gs_attach(p, &constants->segments, p->segments, 0);
    return sorted;
}

// The outputs that a workgroup of merge.comp can take. Each pair of runs gets whole threads, so all
// pairs but one may leave a thread partly empty.
static size_t capacity_of(gs_shape shape, size_t ways) {
    const size_t items = (shape.threads + 1 - gs_ceil_div(ways, 2)) * shape.items;
    return items / GS_ALIGNED_ITEMS * GS_ALIGNED_ITEMS;
}

static void add_partition_and_merge(gs_planner *p, gs_row_runs source, gs_row_runs target,
                                    size_t ways, size_t inner) {
    const gs_shape shape = p->shapes->merge;
    const size_t tile = gs_even_part(target.run, capacity_of(shape, ways));
    const size_t tiles = p->rows * ((target.length / target.run * gs_ceil_div(target.run, tile)) +
                                    gs_ceil_div(target.length % target.run, tile));

    assert(ways > 1 && tiles > 0);
    const size_t slices = gs_ceil_power_of_two(ways);
    const size_t affordable =
        gs_floor_power_of_two(gs_max(p->gpu->tuning.search_work / tiles / ways, 1));
    const size_t probes = gs_min(affordable, gs_min(MOST_PARTITION_THREADS / slices, MOST_PROBES));
    const gs_shape search = {gs_max(slices * probes, LEAST_PARTITION_THREADS), probes};
    const size_t groups = gs_ceil_div(tiles * slices * probes, search.threads);
    const gs_location records = {GS_SLICES, 0};
    const size_t record_size = 16 + (8 * slices); // As in shaders/merge/slices.glsl.

    gs_planned_dispatch *planned =
        gs_add_dispatch(p, &gs_partition_shader, search, groups, groups * search.threads);
    planned->dispatch.kernel.ways = slices;
    gs_partition_constants *partition = gs_constants_of(planned);
    *partition = (gs_partition_constants){.pass = pass_of(p, source, ways),
                                          .tile_length = tile,
                                          .original_length = p->input_block.length,
                                          .is_shuffled = p->is_shuffled,
                                          .target_inner = gs_inner_of(target, inner)};
    gs_attach(p, &partition->slices, records, tiles * record_size);
    gs_attach(p, &partition->segments, p->segments, 0);
    gs_attach_items(p, &partition->source, p->source);

    planned = gs_add_dispatch(p, &gs_merge_shader, shape, tiles, p->rows * source.length);
    planned->dispatch.kernel.ways = slices;
    gs_merge_constants *merge = gs_constants_of(planned);
    gs_attach_items(p, &merge->source, gs_end_pass(p, &merge->target, target, inner));
    gs_attach(p, &merge->slices, records, 0);
}

static void add_merge_by_counting(gs_planner *p, gs_row_runs source, gs_row_runs target,
                                  size_t ways, size_t inner) {
    const size_t items = p->rows * source.length;
    gs_planned_dispatch *planned =
        gs_add_dispatch(p, &gs_merge_by_counting_shader, (gs_shape){COUNTING_THREADS, 1},
                        gs_ceil_div(items, COUNTING_THREADS), items);
    planned->dispatch.kernel.ways = gs_ceil_power_of_two(ways);
    gs_merge_by_counting_constants *merge = gs_constants_of(planned);
    merge->pass = pass_of(p, source, ways);
    gs_attach_items(p, &merge->source, gs_end_pass(p, &merge->target, target, inner));
}

static void add_merge_passes(gs_planner *p, gs_row_runs sorted, size_t inner) {
    while (sorted.run < sorted.length) {
        const gs_merging m = gs_choose_merging(p, sorted);
        const gs_row_runs merged = gs_after_merging(sorted, m.ways);
        (m.by_counting ? add_merge_by_counting : add_partition_and_merge)(p, sorted, merged, m.ways,
                                                                          inner);
        sorted = merged;
    }
}

void gs_add_merge_sort(gs_planner *p) {
    const gs_tiling t = gs_choose_tiling(p);
    const bool is_transposed = t.inner != p->block.inner;
    if (is_transposed && p->source.are_elements) {
        gs_transpose_source(p);
    }
    add_merge_passes(p, gs_sorts_tiles(p) ? add_tile(p, &t) : add_segments(p, &t), t.inner);
    if (is_transposed) {
        gs_transpose_results(p);
    }
}

void gs_plan_merge_sort(gs_plan *plan, const gs_gpu *gpu, const gs_request *sort) {
    gs_planner p = gs_planner_for(plan, gpu, sort);
    gs_add_merge_sort(&p);
}

void gs_plan_segments(gs_plan *plan, const gs_gpu *gpu, const gs_request *sort,
                      gs_segments segments) {
    gs_planner p = gs_planner_for_segments(plan, gpu, sort, segments);
    const size_t first = plan->count;
    gs_add_merge_sort(&p);
    plan->dispatches[first].dispatch.is_independent = first > 0;
}
