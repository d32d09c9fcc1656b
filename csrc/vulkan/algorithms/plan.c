#include "vulkan/algorithms/plan.h"

#include "common/keys.h"
#include "vulkan/algorithms/shaders.h"

#include <string.h>

enum {
    ALIGNED_ITEMS = 32,    // Runs and tiles start on such a boundary, for coalescing.
    SECTOR_BYTES = 32,     // The least that an access to memory moves.
    LATENCY_THREADS = 400, // A lone thread takes as long as a core needs for this many more.
    RANK_THREADS = 128,
    LEAST_PARTITION_THREADS = 64,
    MOST_PARTITION_THREADS = 128,
    MOST_PROBES = 16, // Ranking more samples takes longer than the rounds that it saves.
};

// The buffers that hold the keys and the indices between two stages.
typedef struct planes {
    gs_role keys;
    gs_role indices;
    size_t bytes;
} planes;

typedef struct planner {
    const gs_request *sort;
    gs_block block;
    size_t keep;
    const gs_gpu *gpu;
    const gs_tuning *tuning;
    const gs_sort_tuning *shapes;
    gs_kernel kernel; // What all the kernels have in common.
    size_t rows;
    gs_kernel_plan *plan;
    planes source; // What the next stage reads.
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

// The most lanes that round a team up by no more than a quarter.
static size_t choose_lanes(const planner *p, gs_shape shape, size_t team) {
    size_t lanes = gs_shuffle_lanes(p->gpu, shape.threads);
    if (lanes == 0 || shape.items != ceil_power_of_two(shape.items)) {
        return 1;
    }
    while (gs_round_up(team, lanes) > team + (team / 4)) {
        lanes /= 2;
    }
    return lanes;
}

static tiling tile_with(const planner *p, gs_shape shape, size_t inner) {
    const size_t length = p->block.length;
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
    const size_t fetched = gs_min(SECTOR_BYTES / p->sort->input.dtype.size, inner);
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
    const gs_block block = p->block;
    const size_t items = p->rows * block.length;
    const size_t kept = p->rows * p->keep;
    double cost = tile_cost(p, t) + strided_cost(p, items + kept, t->width, t->inner);
    if (t->inner != block.inner) {
        cost += (2 * dispatch_cost(p)) + memory_cost(p, items + kept);
    }
    for (runs r = after_sorting(block.length, t->run, p->keep); r.run < r.length;) {
        const merging m = choose_merging(p, r);
        cost += merge_cost(p, r, m);
        r = after_sorting(r.length, r.run * m.ways, p->keep);
    }
    return cost;
}

static tiling choose_tiling(const planner *p) {
    const size_t inner = p->block.inner;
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

static planes next_planes(const planner *p, bool is_last_stage) {
    if (is_last_stage) {
        return (planes){GS_VALUES, GS_INDICES, 0};
    }
    return p->source.keys == GS_EVEN_KEYS ? (planes){GS_ODD_KEYS, GS_ODD_INDICES, 0}
                                          : (planes){GS_EVEN_KEYS, GS_EVEN_INDICES, 0};
}

static gs_step *add_step(const planner *p, const gs_shader *shader, gs_shape shape, size_t groups,
                         size_t items) {
    assert(p->plan->step_count < GS_MAX_STEPS);
    gs_step *step = &p->plan->steps[p->plan->step_count++];
    *step =
        (gs_step){.dispatch = {p->kernel, groups, items, &step->constants, sizeof step->constants}};
    step->dispatch.kernel.shader = shader;
    step->dispatch.kernel.threads = shape.threads;
    step->dispatch.kernel.items = shape.items;
    return step;
}

// Gives the latest step a buffer, to which it writes `bytes`. Its target must come first.
static void attach(const planner *p, uint64_t *address, gs_role role, size_t bytes) {
    gs_kernel_plan *plan = p->plan;
    gs_step *step = &plan->steps[plan->step_count - 1];
    gs_binding *binding = &plan->bindings[plan->binding_count++];
    binding->address = address;
    binding->role = role;
    plan->bytes[role] = gs_max(plan->bytes[role], gs_round_up(bytes, 16));
    step->writes_output |= role == GS_VALUES || role == GS_INDICES;
    plan->read_last[role] |= step->writes_output;
}

static void attach_source(const planner *p, gs_planes *addresses, planes source) {
    attach(p, &addresses->keys, source.keys, 0);
    attach(p, &addresses->indices, source.indices, 0);
}

// Swaps the last two axes of `block`, for either the values or the indices.
static void add_transpose(const planner *p, gs_block block, planes target, bool of_indices) {
    const gs_shape shape = p->tuning->transpose;
    const size_t tile = (size_t)shape.threads * shape.items;
    // As square as the matrix allows, with neither side longer than the workgroup.
    const size_t square = (size_t)1 << (ceil_log2(tile) / 2);
    size_t width = gs_max(square, tile / ceil_power_of_two(block.length));
    width = gs_min(width, ceil_power_of_two(block.inner));
    width = gs_min(gs_max(width, shape.items), shape.threads);

    const size_t count = block.outer * block.length * block.inner;
    const size_t groups =
        block.outer * gs_ceil_div(block.length, tile / width) * gs_ceil_div(block.inner, width);
    const size_t source_size = of_indices ? 4 : p->sort->input.dtype.size;
    const size_t target_size = of_indices ? p->sort->indices.dtype.size : source_size;
    gs_step *step = add_step(p, &gs_transpose_shader, shape, groups, count);
    step->dispatch.kernel.indexed = of_indices;
    step->dispatch.kernel.element_size = source_size;
    step->bytes = count * (source_size + target_size);

    gs_transpose_constants *transpose = &step->constants.transpose;
    *transpose = (gs_transpose_constants){.lines = block.length,
                                          .columns = block.inner,
                                          .tile_width = width,
                                          .target_size = target_size};
    attach(p, &transpose->target, of_indices ? target.indices : target.keys, count * target_size);
    attach(p, &transpose->source, of_indices ? p->source.indices : p->source.keys, 0);
}

static gs_pass pass_of(const planner *p, runs source, runs target, size_t ways) {
    return (gs_pass){p->rows, source.length, target.length, source.run, target.run, ways};
}

static size_t inner_of(runs result, size_t inner) {
    return result.run == result.length ? inner : 1;
}

// Ends a stage whose last step leaves `result`, and returns what the stage reads. The one that
// leaves a single run writes elements.
static planes end_stage(planner *p, gs_step *step, gs_target *target, runs result, size_t inner) {
    const gs_request *sort = p->sort;
    const gs_key_map map = gs_key_map_for(sort->input.dtype, sort->order.descending, 8);
    const bool decodes = result.run == result.length;
    const bool is_last_stage = decodes && inner == p->block.inner;
    size_t key_size = gs_key_size(sort->input.dtype);
    size_t index_size = p->kernel.indexed ? 4 : 0;
    if (decodes) {
        key_size = sort->values.buffer ? sort->input.dtype.size : 0;
        // Indices that are still to be transposed widen then.
        index_size = is_last_stage ? sort->indices.dtype.size : 4;
        index_size = sort->indices.buffer ? index_size : 0;
    }
    *target = (gs_target){
        .flip = map.flip,
        .bias = map.bias,
        .original_length = p->block.length,
        .original_inner = p->block.inner,
        .inner = inner_of(result, inner),
        .flags = (sort->input.dtype.kind == GS_FLOAT ? GS_FLOAT_KEYS : 0) |
                 (decodes ? GS_DECODES : 0) | (key_size ? GS_WRITES_KEYS : 0) |
                 (index_size ? GS_WRITES_INDICES : 0) | (index_size == 8 ? GS_WIDE_INDICES : 0),
    };
    const size_t items = p->rows * result.length;
    const planes source = p->source;
    p->source = next_planes(p, is_last_stage);
    p->source.bytes = items * (key_size + index_size);
    step->bytes = source.bytes + p->source.bytes;
    attach(p, &target->planes.keys, p->source.keys, items * key_size);
    attach(p, &target->planes.indices, p->source.indices, items * index_size);
    attach(p, &target->original, GS_INPUT, 0);
    return source;
}

static runs add_tile(planner *p, const tiling *t) {
    const runs source = {p->block.length, t->run};
    const runs target = after_sorting(source.length, t->run, p->keep);
    gs_step *step = add_step(p, &gs_tile_shader, t->shape, t->groups, p->rows * source.length);
    gs_kernel *kernel = &step->dispatch.kernel;
    kernel->lanes = gs_shuffle_lanes(p->gpu, t->shape.threads);
    kernel->fast = kernel->shuffles = kernel->lanes != 0;
    gs_tile_constants *tile = &step->constants.tile;
    *tile = (gs_tile_constants){
        .pass = pass_of(p, source, target, gs_ceil_div(source.length, t->run)),
        .source_inner = t->inner,
        .row_slots = t->team * t->shape.items,
        .width = t->width,
        .slabs = t->slabs,
        .shuffle_lanes = t->lanes,
    };
    attach(p, &tile->source, end_stage(p, step, &tile->target, target, t->inner).keys, 0);
    return target;
}

static void add_partition_and_merge(planner *p, runs source, runs target, size_t ways,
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
    const size_t groups = gs_ceil_div(tiles * slices * probes, search.threads);
    const size_t record_size = 16 + (8 * slices); // As in shaders/splits.glsl.

    gs_step *step = add_step(p, &gs_partition_shader, search, groups, groups * search.threads);
    step->dispatch.kernel.ways = slices;
    gs_partition_constants *partition = &step->constants.partition;
    *partition = (gs_partition_constants){.pass = pass_of(p, source, target, ways),
                                          .tile_length = tile,
                                          .target_inner = inner_of(target, inner)};
    attach(p, &partition->splits, GS_SPLITS, tiles * record_size);
    attach_source(p, &partition->source, p->source);

    step = add_step(p, &gs_merge_shader, shape, tiles, p->rows * source.length);
    step->dispatch.kernel.ways = slices;
    gs_merge_constants *merge = &step->constants.merge;
    attach_source(p, &merge->source, end_stage(p, step, &merge->target, target, inner));
    attach(p, &merge->splits, GS_SPLITS, 0);
}

static void add_rank(planner *p, runs source, runs target, size_t ways, size_t inner) {
    const size_t items = p->rows * source.length;
    gs_step *step = add_step(p, &gs_rank_shader, (gs_shape){RANK_THREADS, 1},
                             gs_ceil_div(items, RANK_THREADS), items);
    step->dispatch.kernel.ways = ceil_power_of_two(ways);
    gs_rank_constants *rank = &step->constants.rank;
    rank->pass = pass_of(p, source, target, ways);
    attach_source(p, &rank->source, end_stage(p, step, &rank->target, target, inner));
}

void gs_plan_sort(gs_kernel_plan *plan, const gs_gpu *gpu, const gs_request *sort) {
    const gs_block block = gs_block_along(&sort->input, sort->axis);
    const bool indexed =
        gs_is_indexed(sort->input.dtype, sort->order, sort->indices.buffer != NULL);
    planner p = {
        .sort = sort,
        .block = block,
        .keep = (size_t)gs_output_of(sort)->shape[sort->axis],
        .gpu = gpu,
        .tuning = &gpu->tuning,
        .shapes = &gpu->tuning.sorts[sort->input.dtype.size == 8][indexed],
        .kernel = {.element_size = sort->input.dtype.size,
                   .indexed = indexed,
                   .ways = 2,
                   .fast = gs_uses_fast_kernels(gpu)},
        .rows = block.outer * block.inner,
        .plan = plan,
        .source = {.keys = GS_INPUT, .bytes = sort->input.buffer->size},
    };
    memset(plan, 0, offsetof(gs_kernel_plan, steps));

    const tiling t = choose_tiling(&p);
    const bool transposed = t.inner != block.inner;
    if (transposed) {
        add_transpose(&p, block, next_planes(&p, false), false);
        p.source.keys = GS_EVEN_KEYS;
    }
    for (runs sorted = add_tile(&p, &t); sorted.run < sorted.length;) {
        const merging m = choose_merging(&p, sorted);
        const runs merged = after_sorting(sorted.length, sorted.run * m.ways, p.keep);
        (m.by_rank ? add_rank : add_partition_and_merge)(&p, sorted, merged, m.ways, t.inner);
        sorted = merged;
    }
    const gs_block results = {block.outer, block.inner, p.keep};
    if (transposed && sort->values.buffer) {
        add_transpose(&p, results, next_planes(&p, true), false);
    }
    if (transposed && sort->indices.buffer) {
        add_transpose(&p, results, next_planes(&p, true), true);
    }
}
