#include "vulkan/sort/tiling.h"

enum {
    SECTOR_BYTES = 32, // The least that an access to memory moves.
    LATENCY_THREADS =
        400, // A workgroup's latency, as the work of so many more threads on each core.
};

// How many threads merge by shuffles. A team is rounded up to a multiple of that, so it is the most
// that adds no more than a quarter.
static size_t choose_lanes(const gs_planner *p, gs_shape shape, size_t team) {
    size_t lanes = gs_shuffle_lanes(p->gpu, shape.threads);
    if (lanes == 0 || shape.items != gs_ceil_power_of_two(shape.items)) {
        return 1;
    }
    while (gs_round_up(team, lanes) > team + (team / 4)) {
        lanes /= 2;
    }
    return lanes;
}

static gs_tiling tile_with(const gs_planner *p, gs_shape shape, size_t inner) {
    const size_t length = p->block.length;
    gs_tiling t = {.shape = shape, .inner = inner, .width = inner, .slabs = 1};
    t.run = gs_even_part(length, (size_t)shape.threads * shape.items);
    t.team = gs_ceil_div(t.run, shape.items);
    t.lanes = choose_lanes(p, shape, t.team);
    t.team = gs_round_up(t.team, t.lanes);

    const size_t teams = t.run < length ? 1 : shape.threads / t.team;
    if (teams >= inner) {
        t.slabs = teams / inner;
    } else {
        const size_t largest_dividing_threads = shape.threads & -shape.threads;
        t.width = gs_min(gs_floor_power_of_two(teams), largest_dividing_threads);
    }
    t.groups = gs_ceil_div(p->rows / inner, t.slabs) * gs_ceil_div(length, t.run) *
               gs_ceil_div(inner, t.width);
    return t;
}

// Uses the fewest passes that the method allows, and spreads the levels evenly over them.
gs_merging gs_choose_merging(const gs_planner *p, gs_row_runs source) {
    const size_t run_count = gs_ceil_div(source.length, source.run);
    const size_t counting_ways =
        gs_min(p->shapes->rank_work / (p->rows * source.length), GS_MAX_WAYS);
    const bool by_counting =
        !p->is_listed && counting_ways >= gs_min(run_count, p->shapes->merge_ways);
    const size_t most_ways = by_counting ? counting_ways : p->shapes->merge_ways;
    if (run_count <= most_ways) {
        return (gs_merging){by_counting, run_count};
    }
    const size_t levels = gs_ceil_log2(run_count);
    const size_t passes = gs_ceil_div(levels, gs_ceil_log2(gs_floor_power_of_two(most_ways)));
    return (gs_merging){by_counting, (size_t)1 << gs_ceil_div(levels, passes)};
}

// The cost model

static double dispatch_cost(const gs_planner *p) {
    return (double)p->gpu->tuning.cores * p->gpu->tuning.dispatch_cost;
}

static double memory_cost(const gs_planner *p, size_t items) {
    return (double)items * p->gpu->tuning.memory_cost / 10;
}

// The extra for touching `width` neighbouring rows at a time.
static double strided_cost(const gs_planner *p, size_t items, size_t width, size_t inner) {
    const size_t fetched = gs_min(SECTOR_BYTES / p->dtype.size, inner);
    const double waste = width >= fetched ? 0 : ((double)fetched / (double)width) - 1;
    return (double)items * waste * p->gpu->tuning.strided_cost / 10;
}

static double tile_cost(const gs_planner *p, const gs_tiling *t) {
    // Besides the levels that merge threads, about four pay for loading, the network and storing.
    // A search costs what eight items do: one for each level that is not shuffled, and as much
    // again to find the region.
    const size_t levels = gs_ceil_log2(t->team);
    const size_t searches = levels - gs_ceil_log2(t->lanes) + 1;
    const size_t per_thread = ((levels + 4) * t->shape.items) + (searches * 8);
    const size_t cores = p->gpu->tuning.cores;
    const size_t threads =
        (gs_max(t->groups, cores) * t->shape.threads) + (cores * LATENCY_THREADS);
    return (double)per_thread * (double)threads;
}

static double merge_cost(const gs_planner *p, gs_row_runs source, gs_merging m) {
    const size_t items = p->rows * source.length;
    if (m.by_counting) {
        // A probe is about a quarter of a level's work, and their chain lasts half a dispatch.
        const size_t probes = items * (m.ways - 1) * gs_ceil_log2(source.run);
        return (1.5 * dispatch_cost(p)) + ((double)probes / 4);
    }
    // The partition adds a third to each level, and its chain of loads lasts two dispatches.
    const size_t levels = items * gs_ceil_log2(m.ways);
    return (4 * dispatch_cost(p)) + memory_cost(p, items) + (1.3 * (double)levels);
}

static double sort_cost(const gs_planner *p, const gs_tiling *t) {
    const gs_block block = p->block;
    const size_t items = p->rows * block.length;
    const size_t kept = p->rows * p->keep;
    // In segments.comp, only the members of one team touch memory side by side.
    double cost =
        tile_cost(p, t) + (!gs_sorts_tiles(p) ? strided_cost(p, items + kept, t->team, block.length)
                                              : strided_cost(p, items + kept, t->width, t->inner));
    if (t->inner != block.inner) {
        cost += (2 * dispatch_cost(p)) + memory_cost(p, items + kept);
    }
    for (gs_row_runs r = {block.length, t->run}; r.run < r.length;) {
        const gs_merging m = gs_choose_merging(p, r);
        cost += merge_cost(p, r, m);
        r = gs_after_merging(r, m.ways);
    }
    return cost;
}

bool gs_row_fits_tile(const gs_planner *p) {
    for (int i = 0; i < GS_TILE_SHAPES; i++) {
        if (p->block.length <= gs_slots_of(p->shapes->tiles[i])) {
            return true;
        }
    }
    return false;
}

gs_tiling gs_choose_tiling(const gs_planner *p) {
    const size_t inner = p->block.inner;
    gs_tiling best = {0};
    double best_cost = 0;
    // Only tile.comp can read rows that are not contiguous.
    for (int transposed = inner > 1 && !gs_sorts_tiles(p); transposed <= (inner > 1);
         transposed++) {
        for (int i = 0; i < GS_TILE_SHAPES; i++) {
            const gs_tiling t = tile_with(p, p->shapes->tiles[i], transposed ? 1 : inner);
            const double cost = sort_cost(p, &t);
            const bool can_keep = p->keep == p->block.length || t.run == p->block.length;
            if (can_keep && (best.groups == 0 || cost < best_cost)) {
                best = t;
                best_cost = cost;
            }
        }
    }
    return best;
}
