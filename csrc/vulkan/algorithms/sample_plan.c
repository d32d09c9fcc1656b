// Plans sample sorts. Merging moves a long row through memory once for every few doublings of its
// runs. A level of partitioning moves it one and a half times, and splits it hundreds of ways.
#include "vulkan/algorithms/planner.h"

enum {
    MOST_LEVELS = 2,
    TABLE_ALIGNMENT = 128,
    RECORD_SIZE = 16, // Of a splitter, and of a tile in a level's list.
};

static const gs_shape one_each = {128, 1};

typedef struct sample_planner {
    gs_planner p;
    size_t levels;
    size_t ways[MOST_LEVELS];
    size_t buckets; // Final ones, in all rows together.
    size_t total;   // Likewise elements.
    size_t table_bytes;
    gs_place splitters;
} sample_planner;

// The shape

static size_t level_shared_bytes(const gs_planner *p, size_t ways) {
    const gs_shape shape = p->shapes->level;
    const size_t tile = (size_t)shape.threads * shape.items;
    return ((tile + ways) * gs_key_size(p->dtype)) + (tile / 4) + (16 * ways) + shape.threads + 64;
}

static size_t finish_shared_bytes(const gs_planner *p) {
    const gs_shape shape = p->shapes->finish;
    const size_t item_size = gs_key_size(p->dtype) + (p->kernel.indexed ? 4 : 0);
    return ((shape.threads + 1) * item_size * shape.items) + shape.threads + 64;
}

static bool kernels_can_run(const gs_planner *p) {
    const gs_shape finish = p->shapes->finish;
    return gs_shuffle_lanes(p->gpu, p->shapes->level.threads) &&
           gs_shuffle_lanes(p->gpu, finish.threads) && finish.items % 2 == 1 &&
           finish.threads >= 2 * finish.items &&
           finish_shared_bytes(p) <= p->gpu->adapter->info->shared_memory_size;
}

// The fewest levels whose buckets are short enough for the finish. False if two are too few.
static bool choose_levels(sample_planner *s) {
    const gs_planner *p = &s->p;
    const gs_tuning *tuning = &p->gpu->tuning;
    size_t most = gs_floor_power_of_two(gs_min(tuning->bucket_ways, p->shapes->level.threads));
    while (most > 1 && level_shared_bytes(p, most) > p->gpu->adapter->info->shared_memory_size) {
        most /= 2;
    }
    const size_t capacity = (size_t)p->shapes->finish.threads * p->shapes->finish.items;
    const size_t wanted =
        gs_ceil_div(p->block.length, gs_ceil_div(capacity * tuning->bucket_fill, 100));
    s->levels = wanted <= most ? 1 : 2;
    s->ways[0] = s->levels == 1 ? wanted : (size_t)1 << (gs_ceil_log2(wanted) / 2);
    s->ways[1] = gs_ceil_div(wanted, s->ways[0]);
    s->buckets = p->rows * s->ways[0] * s->ways[1];
    return wanted > 2 && s->ways[1] <= most &&
           s->ways[0] * s->ways[1] * tuning->oversampling <= p->block.length;
}

static bool should_sample(sample_planner *s) {
    const gs_planner *p = &s->p;
    // Oversize buckets may need a second pair of scratch buffers, besides the tables.
    const size_t most_bytes =
        s->total * (gs_key_size(p->dtype) + (p->kernel.indexed ? 4 : 0)) * 9 / 4;
    return p->shapes->sampled_row != 0 && p->block.length >= p->shapes->sampled_row &&
           s->total >= p->shapes->sampled_work && p->block.inner == 1 &&
           p->keep == p->block.length && kernels_can_run(p) && choose_levels(s) &&
           most_bytes <= gs_memory_budget(&p->gpu->device->local);
}

// The steps

static gs_place add_table(sample_planner *s, size_t bytes) {
    const gs_place place = {GS_TABLES, s->table_bytes};
    s->table_bytes += gs_round_up(bytes, TABLE_ALIGNMENT);
    return place;
}

static gs_step *add_elementwise(const gs_planner *p, const gs_shader *shader, size_t count) {
    return gs_add_step(p, shader, one_each, gs_ceil_div(count, one_each.threads), count);
}

// Zeroes the tables added so far.
static void add_clearing(const sample_planner *s) {
    gs_fill_constants *fill =
        &add_elementwise(&s->p, &gs_fill_shader, s->table_bytes / 16)->constants.fill;
    fill->blocks = s->table_bytes / 16;
    gs_attach(&s->p, &fill->target, (gs_place){GS_TABLES, 0}, 0);
}

static void add_splitters(sample_planner *s) {
    const gs_planner *p = &s->p;
    const size_t oversampling = p->gpu->tuning.oversampling;
    const size_t count = s->buckets * oversampling;
    const size_t per_row = count / p->rows;
    const uint64_t spacing = ((uint64_t)p->block.length << 32) / per_row;
    // No result depends on the seed, and no input can be built against one that is unknown.
    const gs_sampling sampling = {per_row, spacing >> 32, (uint32_t)spacing,
                                  (uint32_t)gs_nanoseconds()};

    gs_planner sorter = *p;
    sorter.input = sorter.source.keys = add_table(s, count * p->dtype.size);
    sorter.source.bytes = count * p->dtype.size;
    sorter.input_block = sorter.block = (gs_block){p->rows, per_row, 1};
    sorter.keep = per_row;
    sorter.value_size = p->dtype.size;
    sorter.index_size = p->kernel.indexed ? 4 : 0;
    sorter.output.keys = add_table(s, count * sorter.value_size);
    sorter.output.indices = add_table(s, count * sorter.index_size);

    gs_step *step = add_elementwise(p, &gs_sample_shader, count);
    step->dispatch.is_independent = true;
    gs_sample_constants *sample = &step->constants.sample;
    *sample =
        (gs_sample_constants){.sampling = sampling, .row_length = p->block.length, .count = count};
    gs_attach(p, &sample->target, sorter.input, 0);
    gs_attach(p, &sample->source, p->input, 0);

    gs_add_merge_sort(&sorter);

    gs_splitters_constants *splitters =
        &add_elementwise(p, &gs_splitters_shader, s->buckets)->constants.splitters;
    *splitters = (gs_splitters_constants){.target = gs_key_mapping(p),
                                          .sampling = sampling,
                                          .oversampling = oversampling,
                                          .count = s->buckets};
    s->splitters = add_table(s, s->buckets * RECORD_SIZE);
    gs_attach(p, &splitters->splitters, s->splitters, 0);
    gs_attach_items(p, &splitters->sorted, sorter.output);
}

// One level of partitioning.
typedef struct level {
    size_t segments;
    size_t ways;
    gs_place counters;
    gs_place spans; // The segments'. This and the next are null in the first level.
    gs_place tiles;
} level;

static gs_step *add_level_step(const sample_planner *s, const gs_shader *shader, const level *l) {
    const gs_planner *p = &s->p;
    const size_t tile = (size_t)p->shapes->level.threads * p->shapes->level.items;
    const size_t groups = l->tiles.role == GS_ABSOLUTE
                              ? p->rows * gs_ceil_div(p->block.length, tile)
                              : (s->total / tile) + l->segments;
    gs_step *step = gs_add_step(p, shader, p->shapes->level, groups, s->total);
    step->dispatch.kernel.ways = gs_ceil_power_of_two(l->ways);
    step->bytes = s->total * gs_key_size(p->dtype);
    gs_level_constants *constants = &step->constants.level;
    *constants = (gs_level_constants){
        .target = gs_key_mapping(p),
        .ways = l->ways,
        .stride = s->buckets / l->segments / l->ways,
        .oversampling = p->gpu->tuning.oversampling,
        .total = s->total,
    };
    gs_attach_items(p, &constants->source, p->source);
    gs_attach(p, &constants->splitters, s->splitters, 0);
    gs_attach(p, &constants->counters, l->counters, 0);
    gs_attach(p, &constants->tiles, l->tiles, 0);
    return step;
}

// Returns the level that would follow, with this one's buckets for its segments.
static level add_level(sample_planner *s, level l, bool is_last) {
    gs_planner *p = &s->p;
    const size_t tile = (size_t)p->shapes->level.threads * p->shapes->level.items;
    level next = {.segments = l.segments * l.ways};
    next.spans = add_table(s, next.segments * GS_SPAN_SIZE);
    if (!is_last) {
        next.tiles = add_table(s, ((s->total / tile) + next.segments) * RECORD_SIZE);
    }
    add_level_step(s, &gs_count_shader, &l);

    const gs_shape thread_per_way = {p->shapes->level.threads, 1};
    gs_bounds_constants *bounds = &gs_add_step(p, &gs_bounds_shader, thread_per_way, l.segments,
                                               l.segments * thread_per_way.threads)
                                       ->constants.bounds;
    gs_use_subgroups(p);
    *bounds =
        (gs_bounds_constants){.ways = l.ways, .row_length = p->block.length, .tile_length = tile};
    gs_attach(p, &bounds->counters, l.counters, 0);
    gs_attach(p, &bounds->segments, l.spans, 0);
    gs_attach(p, &bounds->spans, next.spans, 0);
    gs_attach(p, &bounds->tiles, next.tiles, 0);

    gs_step *scatter = add_level_step(s, &gs_scatter_shader, &l);
    gs_use_subgroups(p);
    gs_end_stage(p, &scatter->constants.level.target, (gs_row_runs){p->block.length, 1}, 1);
    return next;
}

// Few buckets outgrow the finish by half. A listed one must also fit a single tile.
static size_t longest_listed(const gs_planner *p) {
    size_t longest = 0;
    for (const gs_shape *it = p->shapes->tiles; it < p->shapes->tiles + GS_TILE_SHAPES; it++) {
        longest = gs_max(longest, (size_t)it->threads * it->items);
    }
    return gs_min(longest, (size_t)p->shapes->finish.threads * p->shapes->finish.items * 3 / 2);
}

bool gs_plan_sample_sort(gs_plan *plan, const gs_gpu *gpu, const gs_request *sort,
                         gs_segments *leftovers) {
    sample_planner s = {.p = gs_planner_for(plan, gpu, sort), .total = gs_size_of(&sort->input)};
    gs_planner *p = &s.p;
    if (!should_sample(&s)) {
        return false;
    }
    // Room for each row's first and last bucket, which have no bounds, and for a few others.
    gs_segments listed = {.count = (3 * p->rows) + gs_ceil_div(s.buckets, 64),
                          .longest = longest_listed(p),
                          .must_fit_tile = true};
    const gs_place tallies = add_table(&s, (1 + listed.count + s.buckets) * GS_SPAN_SIZE);
    const gs_place counters[] = {add_table(&s, p->rows * s.ways[0] * 4),
                                 add_table(&s, s.buckets * 4)};
    add_clearing(&s);
    add_splitters(&s);

    level l = {.segments = p->rows};
    for (size_t i = 0; i < s.levels; i++) {
        l.ways = s.ways[i];
        l.counters = counters[i];
        l = add_level(&s, l, i + 1 == s.levels);
    }

    gs_finish_constants *finish =
        &gs_add_step(p, &gs_finish_shader, p->shapes->finish, s.buckets, s.total)->constants.finish;
    gs_use_subgroups(p);
    *finish = (gs_finish_constants){.buckets_per_row = s.buckets / p->rows,
                                    .most_listed = listed.count,
                                    .longest_listed = listed.longest};
    const gs_items buckets = gs_end_stage(p, &finish->target, (gs_row_runs){p->keep, p->keep}, 1);
    gs_attach_items(p, &finish->source, buckets);
    gs_attach(p, &finish->splitters, s.splitters, 0);
    gs_attach(p, &finish->spans, l.spans, 0);
    gs_attach(p, &finish->leftovers, tallies, s.table_bytes);

    listed.spans = (gs_place){GS_TABLES, GS_SPAN_SIZE};
    listed.source = buckets.keys.role;
    gs_plan_segments(plan, gpu, sort, listed);
    *leftovers = (gs_segments){.spans = {GS_TABLES, (1 + listed.count) * GS_SPAN_SIZE},
                               .count = s.buckets,
                               .source = listed.source};
    return true;
}
