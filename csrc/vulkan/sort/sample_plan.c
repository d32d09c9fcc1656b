// Plans sample sorts. Merging moves a long row through memory once for every few doublings of its
// runs. A level of splitting moves it once, and divides it hundreds of ways.
#include "vulkan/sort/planner.h"
#include "vulkan/sort/sample_constants.h"

extern const gs_shader gs_sample_shader, gs_splitters_shader, gs_split_shader,
    gs_bucket_spans_shader, gs_finish_shader, gs_collect_shader;

enum {
    SPLITTER_SIZE = 16, // As in shaders/sample/sampling.glsl.
    PIECE_SIZE = 4,     // These two as in shaders/sample/pieces.glsl.
    TASK_SIZE = 32,
    SPANS_ITEMS = 8,
};

static const gs_shape one_each = {128, 1};

typedef struct level {
    size_t segments; // How many it splits: the rows, or all buckets of the first level.
    size_t ways;
    gs_location spans; // Of those segments. The first level needs neither spans nor tasks.
    gs_location tasks;
    gs_location pieces;
} level;

typedef struct sample_planner {
    gs_planner p;
    level levels[2]; // The second has one way if it is not needed.
    gs_shape split;  // Of both levels.
    size_t buckets;  // Final ones, in all rows together.
    size_t total;    // Elements, in all rows together.
    uint32_t seed;
    gs_location oversize;
    gs_location splitters;
} sample_planner;

// The shape

static size_t item_size(const gs_planner *p) {
    return gs_key_size(p->dtype) + (p->kernel.indexed ? 4 : 0);
}

// Shared memory must hold `slots` items, the tables for gathering pieces and for the scan, and a
// splitter, a tie and a count for each of `ways`.
static bool can_run(const gs_planner *p, gs_shape shape, size_t slots, size_t ways) {
    const size_t bytes = (slots * item_size(p)) + (gs_slots_of(shape) / 8) + shape.threads +
                         (ways * (gs_key_size(p->dtype) + 8)) + 64;
    return gs_shuffle_lanes(p->gpu, shape.threads) &&
           gs_workgroup_fits(p->gpu, shape.threads, bytes);
}

static bool finish_can_run(const gs_planner *p) {
    const gs_shape shape = p->shapes->finish;
    return shape.items % 2 == 1 && can_run(p, shape, gs_slots_of(shape) / 32 * 33, 0);
}

// Each bucket takes a thread. Widening the tuned shape for that costs less than another level does.
static gs_shape split_shape(const gs_planner *p, size_t ways) {
    const gs_shape tuned = p->shapes->split;
    return (gs_shape){gs_max(tuned.threads, gs_ceil_power_of_two(ways)), tuned.items};
}

static bool split_can_run(const gs_planner *p, size_t ways) {
    const gs_shape shape = split_shape(p, ways);
    return can_run(p, shape, gs_slots_of(shape), gs_ceil_power_of_two(ways));
}

// The fewest levels whose buckets are short enough for the finish. False if two are too few.
static bool choose_levels(sample_planner *s) {
    const gs_planner *p = &s->p;
    const gs_tuning *tuning = &p->gpu->tuning;
    size_t most = tuning->bucket_ways;
    while (most > 0 && !split_can_run(p, most)) {
        most /= 2;
    }
    const size_t mean = gs_ceil_div(gs_slots_of(p->shapes->finish) * tuning->bucket_fill, 100);
    const size_t wanted = gs_ceil_div(p->block.length, mean);
    const size_t first = wanted <= most ? wanted : (size_t)1 << (gs_ceil_log2(wanted) / 2);
    const size_t second = gs_ceil_div(wanted, first);
    s->levels[0] = (level){.segments = p->rows, .ways = first};
    s->levels[1] = (level){.segments = p->rows * first, .ways = second};
    s->split = split_shape(p, gs_max(first, second));
    s->buckets = p->rows * first * second;
    return wanted > 2 && second <= most && split_can_run(p, gs_max(first, second)) &&
           first * second * tuning->oversampling <= p->block.length;
}

static sample_planner planner_for(gs_plan *plan, const gs_gpu *gpu, const gs_request *sort) {
    return (sample_planner){.p = gs_planner_for(plan, gpu, sort),
                            .total = gs_size_of(&sort->input)};
}

bool gs_sample_sort_pays(const gs_gpu *gpu, const gs_request *sort, size_t other_bytes) {
    sample_planner s = planner_for(NULL, gpu, sort);
    const gs_sort_tuning *tuning = s.p.shapes;
    const size_t length = s.p.block.length;
    // Oversize buckets may need a second pair of scratch buffers, besides the tables.
    const size_t most_bytes = (s.total * item_size(&s.p) * 9 / 4) + other_bytes;
    return tuning->sampled_row != 0 && length >= tuning->sampled_row &&
           s.total * length / tuning->sampled_row >= tuning->sampled_work && finish_can_run(&s.p) &&
           choose_levels(&s) && most_bytes <= gs_memory_budget(&gpu->device->local);
}

// The dispatches

static gs_planned_dispatch *add_elementwise(const gs_planner *p, const gs_shader *shader,
                                            size_t count) {
    return gs_add_dispatch(p, shader, one_each, gs_ceil_div(count, one_each.threads), count);
}

static void add_splitters(sample_planner *s) {
    const gs_planner *p = &s->p;
    const size_t oversampling = p->gpu->tuning.oversampling;
    const size_t per_row = s->levels[0].ways * s->levels[1].ways * oversampling;
    const size_t count = p->rows * per_row;
    assert(per_row > 0);
    const uint64_t spacing = ((uint64_t)p->block.length << 32) / per_row;
    const gs_sampling sampling = {per_row, spacing >> 32, (uint32_t)spacing, s->seed};

    gs_planner sorter = *p;
    sorter.input = sorter.source.keys = gs_add_table(p, count * p->dtype.size);
    sorter.source.bytes = count * p->dtype.size;
    sorter.input_block = sorter.block = (gs_block){p->rows, per_row, 1};
    sorter.keep = per_row;
    sorter.value_size = p->dtype.size;
    sorter.index_size = p->kernel.indexed ? 4 : 0;
    sorter.output.keys = gs_add_table(p, count * sorter.value_size);
    sorter.output.indices = gs_add_table(p, count * sorter.index_size);

    gs_sample_constants *sample = gs_constants_of(add_elementwise(p, &gs_sample_shader, count));
    *sample =
        (gs_sample_constants){.sampling = sampling, .row_length = p->block.length, .count = count};
    gs_attach(p, &sample->target, sorter.input, 0);
    gs_attach(p, &sample->source, p->input, 0);

    gs_add_merge_sort(&sorter);

    gs_splitters_constants *splitters =
        gs_constants_of(add_elementwise(p, &gs_splitters_shader, s->buckets));
    *splitters = (gs_splitters_constants){.target = gs_key_mapping(p),
                                          .sampling = sampling,
                                          .oversampling = oversampling,
                                          .count = s->buckets};
    s->splitters = gs_add_table(p, s->buckets * SPLITTER_SIZE);
    gs_attach(p, &splitters->splitters, s->splitters, 0);
    gs_attach(p, &splitters->oversize, s->oversize, 0);
    gs_attach_items(p, &splitters->sorted, sorter.output);
}

// As first_tile_of, in shaders/sample/pieces.glsl, numbers them.
static size_t tiles_of(const sample_planner *s, const level *l) {
    return (s->total / gs_slots_of(s->split)) + l->segments;
}

static void add_split(sample_planner *s, level *l, level before) {
    gs_planner *p = &s->p;
    const gs_shape shape = s->split;
    const size_t groups =
        before.ways ? tiles_of(s, l) : p->rows * gs_ceil_div(p->block.length, gs_slots_of(shape));
    gs_planned_dispatch *planned = gs_add_dispatch(p, &gs_split_shader, shape, groups, s->total);
    planned->dispatch.kernel.ways = gs_ceil_power_of_two(l->ways);
    gs_use_subgroups(p);
    gs_split_constants *split = gs_constants_of(planned);
    *split = (gs_split_constants){.tiles = tiles_of(s, l),
                                  .ways = l->ways,
                                  .stride = s->buckets / l->segments / l->ways,
                                  .seed = s->seed + before.ways};
    l->pieces = gs_add_table(p, tiles_of(s, l) * l->ways * PIECE_SIZE);
    gs_attach_items(p, &split->source,
                    gs_end_pass(p, &split->target, (gs_row_runs){p->block.length, 1}, 1));
    gs_attach(p, &split->source_pieces, before.pieces, 0);
    gs_attach(p, &split->tasks, l->tasks, 0);
    gs_attach(p, &split->splitters, s->splitters, 0);
    gs_attach(p, &split->pieces, l->pieces, 0);
}

static void add_bucket_spans(sample_planner *s, level first, level *second) {
    const gs_planner *p = &s->p;
    const gs_shape shape = {s->split.threads, SPANS_ITEMS};
    gs_planned_dispatch *planned = gs_add_dispatch(
        p, &gs_bucket_spans_shader, shape, second->segments, tiles_of(s, &first) * first.ways);
    gs_use_subgroups(p);
    gs_bucket_spans_constants *spans = gs_constants_of(planned);
    *spans = (gs_bucket_spans_constants){.ways = first.ways,
                                         .row_length = p->block.length,
                                         .tile_length = gs_slots_of(s->split),
                                         .tiles = tiles_of(s, &first)};
    second->spans = gs_add_table(p, second->segments * GS_SPAN_SIZE);
    second->tasks = gs_add_table(p, tiles_of(s, second) * TASK_SIZE);
    gs_attach(p, &spans->pieces, first.pieces, 0);
    gs_attach(p, &spans->spans, second->spans, 0);
    gs_attach(p, &spans->tasks, second->tasks, 0);
}

// A kernel over the final buckets, which leaves sorted runs of `run`. Returns their keys' role.
static gs_role add_per_bucket(const sample_planner *s, gs_planner p, const gs_shader *shader,
                              level last, size_t run) {
    gs_bucket_constants *bucket =
        gs_constants_of(gs_add_dispatch(&p, shader, p.shapes->finish, s->buckets, s->total));
    gs_use_subgroups(&p);
    *bucket = (gs_bucket_constants){.source_ways = last.ways,
                                    .source_tile_length = gs_slots_of(s->split),
                                    .source_tiles = tiles_of(s, &last),
                                    .buckets_per_row = s->buckets / p.rows};
    gs_attach_items(&p, &bucket->source,
                    gs_end_pass(&p, &bucket->target, (gs_row_runs){p.block.length, run}, 1));
    gs_attach(&p, &bucket->source_pieces, last.pieces, 0);
    gs_attach(&p, &bucket->segments, last.spans, 0);
    gs_attach(&p, &bucket->splitters, s->splitters, 0);
    gs_attach(&p, &bucket->oversize, s->oversize, 0);
    return p.source.keys.role;
}

void gs_plan_sample_sort(gs_plan *plan, const gs_gpu *gpu, const gs_request *sort,
                         gs_oversize_buckets *oversize) {
    sample_planner s = planner_for(plan, gpu, sort);
    choose_levels(&s);
    // No result depends on the seed, and no input can be built against one that is unknown.
    s.seed = (uint32_t)gs_nanoseconds();
    s.oversize = gs_add_table(&s.p, (1 + s.buckets) * GS_SPAN_SIZE);
    add_splitters(&s);
    level *last = &s.levels[0];
    add_split(&s, last, (level){0});
    if (s.levels[1].ways > 1) {
        add_bucket_spans(&s, s.levels[0], ++last);
        add_split(&s, last, s.levels[0]);
    }
    add_per_bucket(&s, s.p, &gs_finish_shader, *last, s.p.block.length);

    // The finish has written the outputs by then. Planning as for segments keeps scratch out of
    // them.
    s.p.plan = &oversize->collecting;
    s.p.is_listed = true;
    oversize->segments = (gs_segments){
        .spans = {GS_TABLES, GS_SPAN_SIZE},
        .count = s.buckets,
        .source = add_per_bucket(&s, s.p, &gs_collect_shader, *last, 1),
    };
}
