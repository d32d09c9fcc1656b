#include "vulkan/plan.h"

#include "common/arithmetic.h"
#include "common/keys.h"

#include <assert.h>

enum {
    ALIGNED_ITEMS = 32,    // Runs and tiles start on such a boundary, for coalescing.
    SECTOR_BYTES = 32,     // The least that an access to memory moves.
    LATENCY_THREADS = 400, // A lone thread takes as long as a core needs for this many more.
    RANK_THREADS = 128,
    LEAST_PARTITION_THREADS = 64,
    MOST_PARTITION_THREADS = 128,
    MOST_PROBES = 16, // Ranking more samples takes longer than the rounds that it saves.
};

typedef struct planner {
    const gs_resident_sort *sort;
    const gs_adapter *adapter;
    const gs_tuning *tuning;
    const gs_sort_tuning *shapes;
    gs_kernel kernel; // What all the kernels have in common.
    size_t rows;
    gs_plan *plan;
} planner;

// Rows of `length` items in sorted runs of `run`.
typedef struct runs {
    size_t length;
    size_t run;
} runs;

// One way to run the tile kernel.
typedef struct tiling {
    gs_shape shape;
    size_t inner; // 1 if the array is transposed first.
    size_t run;
    size_t team; // Threads per run.
    size_t lanes;
    size_t width;
    size_t slabs;
    size_t groups;
} tiling;

typedef struct merging {
    bool by_rank;
    size_t ways;
} merging;

static size_t ceil_log2(size_t value) {
    return value <= 1 ? 0 : gs_bit_width(value - 1);
}

static size_t ceil_power_of_two(size_t value) {
    return (size_t)1 << ceil_log2(value);
}

static size_t floor_power_of_two(size_t value) {
    return ceil_power_of_two(value + 1) / 2;
}

// The length that cuts `size` into the fewest parts of at most `capacity`, all nearly equal.
static size_t even_part(size_t size, size_t capacity) {
    return gs_min(gs_round_up(gs_ceil_div(size, gs_ceil_div(size, capacity)), ALIGNED_ITEMS), size);
}

// What is left when each `sorted` consecutive items are sorted, and only the first `keep` kept.
static runs after_sorting(size_t length, size_t sorted, size_t keep) {
    const size_t run = gs_min(sorted, keep);
    return (runs){(length / sorted * run) + gs_min(length % sorted, run), run};
}

// Shuffles need whole, aligned groups of lanes in a workgroup of whole subgroups.
static bool can_shuffle(const planner *p, gs_shape shape) {
    return p->kernel.fast && shape.threads % p->adapter->fast_lanes == 0 &&
           shape.threads <= p->adapter->max_fast_threads;
}

// The most lanes that round a team up by no more than a quarter.
static size_t choose_lanes(const planner *p, gs_shape shape, size_t team) {
    if (!can_shuffle(p, shape) || shape.items != ceil_power_of_two(shape.items)) {
        return 1;
    }
    size_t lanes = p->adapter->fast_lanes;
    while (gs_round_up(team, lanes) > team + (team / 4)) {
        lanes /= 2;
    }
    return lanes;
}

static tiling tile_with(const planner *p, gs_shape shape, size_t inner) {
    const size_t length = p->sort->block.length;
    tiling t = {.shape = shape, .inner = inner, .width = inner, .slabs = 1};
    t.run = even_part(length, (size_t)shape.threads * shape.items);
    t.team = gs_ceil_div(t.run, shape.items);
    t.lanes = choose_lanes(p, shape, t.team);
    t.team = gs_round_up(t.team, t.lanes);

    const size_t teams = t.run < length ? 1 : shape.threads / t.team;
    if (teams >= inner) {
        t.slabs = teams / inner;
    } else {
        const size_t largest_dividing_threads = shape.threads & -shape.threads;
        t.width = gs_min(floor_power_of_two(teams), largest_dividing_threads);
    }
    t.groups = gs_ceil_div(p->rows / inner, t.slabs) * gs_ceil_div(length, t.run) *
               gs_ceil_div(inner, t.width);
    return t;
}

// Uses the fewest passes that the method allows, and spreads the levels evenly over them.
static merging choose_merging(const planner *p, runs source) {
    const size_t run_count = gs_ceil_div(source.length, source.run);
    const size_t rank_ways = gs_min(p->shapes->rank_work / (p->rows * source.length), GS_MAX_WAYS);
    const bool by_rank = rank_ways >= gs_min(run_count, p->shapes->merge_ways);
    const size_t most_ways = by_rank ? rank_ways : p->shapes->merge_ways;
    if (run_count <= most_ways) {
        return (merging){by_rank, run_count};
    }
    const size_t levels = ceil_log2(run_count);
    const size_t passes = gs_ceil_div(levels, ceil_log2(floor_power_of_two(most_ways)));
    return (merging){by_rank, (size_t)1 << gs_ceil_div(levels, passes)};
}

// The cost model

static double dispatch_cost(const planner *p) {
    return (double)p->tuning->cores * p->tuning->dispatch_cost;
}

static double memory_cost(const planner *p, size_t items) {
    return (double)items * p->tuning->memory_cost / 10;
}

// The extra for touching `width` neighbouring rows at a time.
static double strided_cost(const planner *p, size_t items, size_t width, size_t inner) {
    const size_t fetched = gs_min(SECTOR_BYTES / p->sort->dtype.size, inner);
    const double waste = width >= fetched ? 0 : ((double)fetched / (double)width) - 1;
    return (double)items * waste * p->tuning->strided_cost / 10;
}

static double tile_cost(const planner *p, const tiling *t) {
    // Besides the levels that merge threads, about four pay for loading, the network and storing.
    // A search costs what eight items do: one for each level that is not shuffled, and as much
    // again to find the window.
    const size_t levels = ceil_log2(t->team);
    const size_t searches = levels - ceil_log2(t->lanes) + 1;
    const size_t per_thread = ((levels + 4) * t->shape.items) + (searches * 8);
    const size_t cores = p->tuning->cores;
    const size_t threads =
        (gs_max(t->groups, cores) * t->shape.threads) + (cores * LATENCY_THREADS);
    return (double)per_thread * (double)threads;
}

static double merge_cost(const planner *p, runs source, merging m) {
    const size_t items = p->rows * source.length;
    if (m.by_rank) {
        // A probe is about a quarter of a level's work, and their chain lasts half a dispatch.
        const size_t probes = items * (m.ways - 1) * ceil_log2(source.run);
        return (1.5 * dispatch_cost(p)) + ((double)probes / 4);
    }
    // The partition adds a third to each level, and its chain of loads lasts two dispatches.
    const size_t levels = items * ceil_log2(m.ways);
    return (4 * dispatch_cost(p)) + memory_cost(p, items) + (1.3 * (double)levels);
}

static double sort_cost(const planner *p, const tiling *t) {
    const gs_block block = p->sort->block;
    const size_t items = p->rows * block.length;
    const size_t kept = p->rows * p->sort->keep;
    double cost = tile_cost(p, t) + strided_cost(p, items + kept, t->width, t->inner);
    if (t->inner != block.inner) {
        cost += (2 * dispatch_cost(p)) + memory_cost(p, items + kept);
    }
    for (runs r = after_sorting(block.length, t->run, p->sort->keep); r.run < r.length;) {
        const merging m = choose_merging(p, r);
        cost += merge_cost(p, r, m);
        r = after_sorting(r.length, r.run * m.ways, p->sort->keep);
    }
    return cost;
}

static tiling choose_tiling(const planner *p) {
    const size_t inner = p->sort->block.inner;
    tiling best = {0};
    double best_cost = 0;
    for (int transposed = 0; transposed <= (inner > 1); transposed++) {
        for (int i = 0; i < GS_TILE_SHAPES; i++) {
            const tiling t = tile_with(p, p->shapes->tiles[i], transposed ? 1 : inner);
            const double cost = sort_cost(p, &t);
            if (best.groups == 0 || cost < best_cost) {
                best = t;
                best_cost = cost;
            }
        }
    }
    return best;
}

// The steps

static gs_step *add_step(const planner *p, gs_shader shader, gs_shape shape) {
    gs_plan *plan = p->plan;
    assert(plan->step_count < GS_MAX_PROFILE_STEPS);
    gs_step *step = &plan->steps[plan->step_count++];
    *step = (gs_step){.kernel = p->kernel, .stage = plan->stage_count};
    step->kernel.shader = shader;
    step->kernel.threads = shape.threads;
    step->kernel.items = shape.items;
    return step;
}

// Swaps the last two axes of `block`, for either the values or the indices.
static void add_transpose(const planner *p, gs_block block, bool of_indices) {
    const gs_shape shape = p->tuning->transpose;
    const size_t tile = (size_t)shape.threads * shape.items;
    // As square as the matrix allows, with neither side longer than the workgroup.
    const size_t square = (size_t)1 << (ceil_log2(tile) / 2);
    size_t width = gs_max(square, tile / ceil_power_of_two(block.length));
    width = gs_min(width, ceil_power_of_two(block.inner));
    width = gs_min(gs_max(width, shape.items), shape.threads);

    gs_step *step = add_step(p, GS_TRANSPOSE, shape);
    const size_t count = block.outer * block.length * block.inner;
    step->kernel.indexed = of_indices;
    step->kernel.element_size = of_indices ? 4 : p->sort->dtype.size;
    step->pass = (gs_pass){
        .flags = p->sort->index_size == 8 ? GS_WIDE_INDICES : 0,
        .rows = block.outer * block.inner,
        .source_length = block.length,
        .source_inner = block.inner,
        .tile_width = width,
    };
    step->groups =
        block.outer * gs_ceil_div(block.length, tile / width) * gs_ceil_div(block.inner, width);
    step->key_bytes = of_indices ? 0 : count * p->sort->dtype.size;
    step->index_bytes = of_indices ? count * p->sort->index_size : 0;
}

// Describes a step that leaves `target`. The one that leaves a single run writes the results.
static void describe_pass(const planner *p, gs_step *step, runs source, runs target, size_t inner) {
    const gs_resident_sort *sort = p->sort;
    const gs_key_map map = gs_key_map_for(sort->dtype, sort->order.descending, 8);
    const bool is_last = target.run == target.length;
    size_t key_size = gs_key_size(sort->dtype);
    size_t index_size = p->kernel.indexed ? 4 : 0;
    if (is_last) {
        key_size = sort->values ? sort->dtype.size : 0;
        // Indices that are still to be transposed widen then.
        index_size = inner == sort->block.inner ? sort->index_size : 4;
        index_size = sort->indices ? index_size : 0;
    }
    step->key_bytes = p->rows * target.length * key_size;
    step->index_bytes = p->rows * target.length * index_size;
    step->pass = (gs_pass){
        .flags = (sort->dtype.kind == GS_FLOAT ? GS_FLOAT_KEYS : 0) | (is_last ? GS_DECODES : 0) |
                 (key_size ? GS_WRITES_KEYS : 0) | (index_size ? GS_WRITES_INDICES : 0) |
                 (index_size == 8 ? GS_WIDE_INDICES : 0),
        .flip = map.flip,
        .bias = map.bias,
        .rows = p->rows,
        .source_length = source.length,
        .source_inner = 1,
        .target_length = target.length,
        .target_inner = is_last ? inner : 1,
        .original_length = sort->block.length,
        .original_inner = sort->block.inner,
        .run = source.run,
        .kept_run = target.run,
    };
}

static runs add_tile(const planner *p, const tiling *t) {
    const runs source = {p->sort->block.length, t->run};
    const runs target = after_sorting(source.length, t->run, p->sort->keep);
    gs_step *step = add_step(p, GS_TILE, t->shape);
    describe_pass(p, step, source, target, t->inner);
    step->kernel.fast = can_shuffle(p, t->shape);
    step->pass.source_inner = t->inner;
    step->pass.ways = gs_ceil_div(source.length, t->run);
    step->pass.tile_length = t->team * t->shape.items;
    step->pass.tile_width = t->width;
    step->pass.tile_slabs = t->slabs;
    step->pass.shuffle_lanes = t->lanes;
    step->groups = t->groups;
    return target;
}

static gs_step *add_merging_step(const planner *p, gs_shader shader, gs_shape shape, runs source,
                                 runs target, size_t ways, size_t inner) {
    gs_step *step = add_step(p, shader, shape);
    describe_pass(p, step, source, target, inner);
    step->pass.ways = ways;
    step->kernel.ways = ceil_power_of_two(ways);
    return step;
}

static void add_partition_and_merge(const planner *p, runs source, runs target, size_t ways,
                                    size_t inner) {
    // Each pair of runs but one may leave a thread partly empty.
    const gs_shape shape = p->shapes->merge;
    const size_t capacity = (shape.threads + 1 - gs_ceil_div(ways, 2)) * shape.items;
    const size_t tile = even_part(target.run, capacity / ALIGNED_ITEMS * ALIGNED_ITEMS);
    const size_t tiles = p->rows * ((target.length / target.run * gs_ceil_div(target.run, tile)) +
                                    gs_ceil_div(target.length % target.run, tile));

    assert(ways > 1 && tiles > 0);
    const size_t slices = ceil_power_of_two(ways);
    const size_t affordable = floor_power_of_two(gs_max(p->tuning->search_work / tiles / ways, 1));
    const size_t probes = gs_min(affordable, gs_min(MOST_PARTITION_THREADS / slices, MOST_PROBES));
    const gs_shape search = {gs_max(slices * probes, LEAST_PARTITION_THREADS), probes};
    gs_step *partition = add_merging_step(p, GS_PARTITION, search, source, target, ways, inner);
    partition->pass.tile_length = tile;
    partition->groups = gs_ceil_div(tiles * slices * probes, search.threads);
    partition->key_bytes = partition->index_bytes = 0;

    gs_step *merge = add_merging_step(p, GS_MERGE, shape, source, target, ways, inner);
    merge->groups = tiles;
    const size_t record_size = 16 + (8 * merge->kernel.ways); // As in shaders/splits.glsl.
    p->plan->split_bytes = gs_max(p->plan->split_bytes, tiles * record_size);
}

static runs add_merge_pass(const planner *p, runs source, size_t inner) {
    const merging m = choose_merging(p, source);
    const runs target = after_sorting(source.length, source.run * m.ways, p->sort->keep);
    if (m.by_rank) {
        const gs_shape shape = {RANK_THREADS, 1};
        gs_step *rank = add_merging_step(p, GS_RANK, shape, source, target, m.ways, inner);
        rank->groups = gs_ceil_div(p->rows * source.length, RANK_THREADS);
    } else {
        add_partition_and_merge(p, source, target, m.ways, inner);
    }
    return target;
}

void gs_plan_sort(gs_plan *plan, const gs_resident_sort *sort, const gs_adapter *adapter,
                  const gs_tuning *tuning) {
    const gs_block block = sort->block;
    const bool indexed = gs_is_indexed(sort->dtype, sort->order, sort->indices != NULL);
    const planner p = {
        .sort = sort,
        .adapter = adapter,
        .tuning = tuning,
        .shapes = &tuning->sorts[sort->dtype.size == 8][indexed],
        .kernel = {.element_size = sort->dtype.size,
                   .indexed = indexed,
                   .ways = 2,
                   .fast = gs_uses_fast_kernels(adapter, tuning)},
        .rows = block.outer * block.inner,
        .plan = plan,
    };
    plan->step_count = plan->stage_count = plan->split_bytes = 0;

    const tiling t = choose_tiling(&p);
    const bool transposed = t.inner != block.inner;
    if (transposed) {
        add_transpose(&p, block, false);
        plan->stage_count++;
    }
    runs sorted = add_tile(&p, &t);
    plan->stage_count++;
    while (sorted.run < sorted.length) {
        sorted = add_merge_pass(&p, sorted, t.inner);
        plan->stage_count++;
    }
    if (transposed) {
        const gs_block results = {block.outer, block.inner, sort->keep};
        if (sort->values) {
            add_transpose(&p, results, false);
        }
        if (sort->indices) {
            add_transpose(&p, results, true);
        }
        plan->stage_count++;
    }
}
