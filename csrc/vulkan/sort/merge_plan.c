// Plans merge sorts: a first pass sorts tiles, and each later one joins several runs.
#include "vulkan/sort/merge_constants.h"
#include "vulkan/sort/segments_constants.h"
#include "vulkan/sort/tiling.h"

extern const gs_shader gs_transpose_shader, gs_tile_shader, gs_partition_shader, gs_merge_shader,
    gs_merge_by_counting_shader, gs_segments_shader;

enum {
    RANK_THREADS = 128,
    LEAST_MERGE_ITEMS = 3,
    LEAST_PARTITION_THREADS = 64,
    MOST_PARTITION_THREADS = 128,
    MOST_PROBES = 16, // Ranking more samples takes longer than the rounds that it saves.
};

// Swaps the last two axes of `block`, for either the values or the indices.
static void add_transpose(const gs_planner *p, gs_block block, gs_items target, bool of_indices) {
    const gs_shape shape = p->gpu->tuning.transpose;
    const size_t tile = (size_t)shape.threads * shape.items;
    // As square as the matrix allows, with neither side longer than the workgroup.
    const size_t square = (size_t)1 << (gs_ceil_log2(tile) / 2);
    size_t width = gs_max(square, tile / gs_ceil_power_of_two(block.length));
    width = gs_min(width, gs_ceil_power_of_two(block.inner));
    width = gs_min(gs_max(width, shape.items), shape.threads);

    const size_t count = block.outer * block.length * block.inner;
    const size_t groups =
        block.outer * gs_ceil_div(block.length, tile / width) * gs_ceil_div(block.inner, width);
    const size_t source_size = of_indices ? 4 : p->dtype.size;
    const size_t target_size = of_indices ? p->index_size : source_size;
    gs_planned_dispatch *planned = gs_add_dispatch(p, &gs_transpose_shader, shape, groups, count);
    planned->dispatch.kernel.indexed = of_indices;
    planned->dispatch.kernel.element_size = source_size;
    planned->bytes = count * (source_size + target_size);

    gs_transpose_constants *transpose = gs_constants_of(planned);
    *transpose = (gs_transpose_constants){.lines = block.length,
                                          .columns = block.inner,
                                          .tile_width = width,
                                          .target_size = target_size};
    gs_attach(p, &transpose->target, of_indices ? target.indices : target.keys,
              count * target_size);
    gs_attach(p, &transpose->source, of_indices ? p->source.indices : p->source.keys, 0);
}

static gs_pass pass_of(const gs_planner *p, gs_row_runs source, gs_row_runs target, size_t ways) {
    return (gs_pass){p->rows, source.length, target.length, source.run, target.run, ways};
}

static gs_row_runs add_tile(gs_planner *p, const gs_tiling *t) {
    const gs_row_runs source = {p->block.length, t->run};
    const gs_row_runs target = gs_after_sorting(source.length, t->run, p->keep);
    gs_planned_dispatch *planned =
        gs_add_dispatch(p, &gs_tile_shader, t->shape, t->groups, p->rows * source.length);
    gs_use_subgroups(p);
    gs_tile_constants *tile = gs_constants_of(planned);
    *tile = (gs_tile_constants){
        .pass = pass_of(p, source, target, gs_ceil_div(source.length, t->run)),
        .source_inner = t->inner,
        .row_slots = t->team * t->shape.items,
        .width = t->width,
        .slabs = t->slabs,
        .shuffle_lanes = t->lanes,
    };
    gs_attach(p, &tile->source, gs_end_stage(p, &tile->target, target, t->inner).keys, 0);
    return target;
}

// Each pair of runs but one may leave a thread partly empty.
static size_t capacity_of(gs_shape shape, size_t ways) {
    const size_t items = (shape.threads + 1 - gs_ceil_div(ways, 2)) * shape.items;
    return items / GS_ALIGNED_ITEMS * GS_ALIGNED_ITEMS;
}

// top_k's merges would leave the tuned shape mostly idle, so it is halved while it holds `run`.
static gs_shape merge_shape(const gs_planner *p, size_t run, size_t ways) {
    gs_shape shape = p->shapes->merge;
    while (p->keep < p->block.length && shape.items > LEAST_MERGE_ITEMS) {
        const gs_shape half = {gs_round_up(shape.threads / 2, 32), (shape.items / 2) | 1};
        if (capacity_of(half, ways) < run) {
            break;
        }
        shape = half;
    }
    return shape;
}

static void add_partition_and_merge(gs_planner *p, gs_row_runs source, gs_row_runs target,
                                    size_t ways, size_t inner) {
    const gs_shape shape = merge_shape(p, target.run, ways);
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
    const gs_location splits = {GS_SLICES, 0};
    const size_t record_size = 16 + (8 * slices); // As in shaders/merge/slices.glsl.

    gs_planned_dispatch *planned =
        gs_add_dispatch(p, &gs_partition_shader, search, groups, groups * search.threads);
    planned->dispatch.kernel.ways = slices;
    gs_partition_constants *partition = gs_constants_of(planned);
    *partition = (gs_partition_constants){.pass = pass_of(p, source, target, ways),
                                          .tile_length = tile,
                                          .original_length = p->input_block.length,
                                          .is_shuffled = p->is_shuffled,
                                          .target_inner = gs_inner_of(target, inner)};
    gs_attach(p, &partition->splits, splits, tiles * record_size);
    gs_attach(p, &partition->segments, p->segments, 0);
    gs_attach_items(p, &partition->source, p->source);

    planned = gs_add_dispatch(p, &gs_merge_shader, shape, tiles, p->rows * source.length);
    planned->dispatch.kernel.ways = slices;
    gs_merge_constants *merge = gs_constants_of(planned);
    gs_attach_items(p, &merge->source, gs_end_stage(p, &merge->target, target, inner));
    gs_attach(p, &merge->splits, splits, 0);
}

static void add_rank(gs_planner *p, gs_row_runs source, gs_row_runs target, size_t ways,
                     size_t inner) {
    const size_t items = p->rows * source.length;
    gs_planned_dispatch *planned =
        gs_add_dispatch(p, &gs_merge_by_counting_shader, (gs_shape){RANK_THREADS, 1},
                        gs_ceil_div(items, RANK_THREADS), items);
    planned->dispatch.kernel.ways = gs_ceil_power_of_two(ways);
    gs_merge_by_counting_constants *rank = gs_constants_of(planned);
    rank->pass = pass_of(p, source, target, ways);
    gs_attach_items(p, &rank->source, gs_end_stage(p, &rank->target, target, inner));
}

static void add_merge_passes(gs_planner *p, gs_row_runs sorted, size_t inner) {
    while (sorted.run < sorted.length) {
        const gs_merging m = gs_choose_merging(p, sorted);
        const gs_row_runs merged = gs_after_sorting(sorted.length, sorted.run * m.ways, p->keep);
        (m.by_rank ? add_rank : add_partition_and_merge)(p, sorted, merged, m.ways, inner);
        sorted = merged;
    }
}

void gs_add_merge_sort(gs_planner *p) {
    const gs_tiling t = gs_choose_tiling(p);
    const bool transposed = t.inner != p->block.inner;
    if (transposed) {
        add_transpose(p, p->block, gs_other_pair(p), false);
        p->source.keys = gs_other_pair(p).keys;
    }
    add_merge_passes(p, add_tile(p, &t), t.inner);
    const gs_block results = {p->block.outer, p->block.inner, p->keep};
    if (transposed && p->value_size) {
        add_transpose(p, results, p->output, false);
    }
    if (transposed && p->index_size) {
        add_transpose(p, results, p->output, true);
    }
}

void gs_plan_merge_sort(gs_plan *plan, const gs_gpu *gpu, const gs_request *sort) {
    gs_planner p = gs_planner_for(plan, gpu, sort);
    gs_add_merge_sort(&p);
}

void gs_plan_segments(gs_plan *plan, const gs_gpu *gpu, const gs_request *sort,
                      gs_segments segments) {
    gs_planner p = gs_planner_for(plan, gpu, sort);
    p.is_listed = true;
    p.segments = segments.spans;
    p.block = (gs_block){segments.count, segments.longest, 1};
    p.rows = segments.count;
    p.keep = segments.longest;
    p.is_shuffled = segments.source != GS_INPUT;
    if (p.is_shuffled) {
        p.source = (gs_items){.keys.role = segments.source, .indices.role = segments.source + 1};
    }

    const gs_tiling t = gs_choose_tiling(&p);
    const gs_row_runs sorted = {p.keep, t.run};
    gs_planned_dispatch *planned =
        gs_add_dispatch(&p, &gs_segments_shader, t.shape, t.groups, p.rows * p.keep);
    planned->dispatch.is_independent = segments.follow_others;
    gs_use_subgroups(&p);
    gs_segments_constants *constants = gs_constants_of(planned);
    *constants = (gs_segments_constants){
        .count = p.rows,
        .run = t.run,
        .runs_per_segment = gs_ceil_div(p.keep, t.run),
        .teams = t.slabs,
        .team_size = t.team,
        .shuffle_lanes = t.lanes,
    };
    gs_attach_items(&p, &constants->source, gs_end_stage(&p, &constants->target, sorted, 1));
    gs_attach(&p, &constants->segments, p.segments, 0);
    add_merge_passes(&p, sorted, 1);
}
