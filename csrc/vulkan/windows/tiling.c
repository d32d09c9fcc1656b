#include "vulkan/windows/tiling.h"

#include <math.h>

// The cost model, in instructions of one thread, fitted to benchmarks/gpu_windows.py on an H200.
enum {
    COMPARATOR_COST = 2,    // Of a network, on average, once the unneeded ones are dropped.
    SORTED_CELL_COST = 450, // Loading a cell, sorting it in its tile and entering it in the sets.
    UNSHUFFLED_CELL_COST = 120, // On top, in a tile whose sort cannot start with shuffles.
    WORD_COST = 4,              // Scanning a word of one axis's bitset.
    OUTPUT_COST = 100,          // Finding where an output belongs, and storing it.
    WIDE_NETWORK_FACTOR = 2,    // How much more a network loses by 64-bit keys than a sort does.
    BANDED_CELL_COST = 900,     // Copying a cell to device memory, and sorting it there.
    SET_BIT_COST = 4,           // Comparing a cell with the first of a band.
    RUN_COST = 30,              // Counting the cells of one run in one set.
    BAND_CELL_COST = 5,         // Testing whether a band's cell is in the window.
};

enum {
    MOST_NETWORK_PLANES = 4, // Each rank has a network of its own to compile.
    WHOLE_LINES = 32,        // Outputs side by side whose loads and stores use whole cache lines.
    MOST_TAGGED_CELLS = 1 << 15, // The places that a tag of window_bitsets.comp can hold.
    SCAN_WORDS = 4,              // As in that kernel.
    LEAST_BANDED_CELLS = 992,    // Shorter rows sort no faster for each cell.
    MOST_BANDS = 4096,
    LONGEST_LONE_SECTION = 256, // Words. A second dispatch would cost more than it saves.
    // Of all of one thread's loops. Beyond 65,535 lavapipe stops them, and a slow GPU nears its
    // watchdog.
    MOST_ITERATIONS = 60000,
};

// Tiles -------------------------------------------------------------------------------------------

static void set_tile_outputs(gs_window_tiling *tiling, int axis, size_t outputs) {
    tiling->tile_outputs[axis] = outputs;
    tiling->tile_cells[axis] = outputs + tiling->axes.at[axis].window.size - 1;
}

// Shrinks the tile as far as it can without needing more tiles, so the last is not mostly empty.
static void even_out(gs_window_tiling *tiling, int axis, size_t multiple) {
    const size_t outputs = tiling->axes.at[axis].outputs;
    const size_t even = gs_ceil_div(outputs, gs_ceil_div(outputs, tiling->tile_outputs[axis]));
    set_tile_outputs(tiling, axis, gs_min(gs_round_up(even, multiple), tiling->tile_outputs[axis]));
}

static void start_with_one_output(gs_window_tiling *tiling) {
    for (int axis = 0; axis < tiling->axes.count; axis++) {
        set_tile_outputs(tiling, axis, 1);
    }
}

gs_tile_sizes gs_tile_sizes_of(const gs_window_tiling *tiling) {
    gs_tile_sizes sizes = {1, 1, 1, 0};
    for (int axis = 0; axis < tiling->axes.count; axis++) {
        sizes.tiles *= gs_ceil_div(tiling->axes.at[axis].outputs, tiling->tile_outputs[axis]);
        sizes.outputs *= tiling->tile_outputs[axis];
        sizes.cells *= tiling->tile_cells[axis];
    }
    sizes.slots = gs_round_up(sizes.cells + 1, 32);
    return sizes;
}

// Puts the axes along which the window extends first, and returns their number.
static int put_windowed_axes_first(gs_sliding_axes *axes) {
    int windowed = 0;
    for (int axis = 0; axis < axes->count; axis++) {
        if (gs_is_windowed(&axes->at[axis])) {
            gs_move_axis(axes, axis, windowed++);
        }
    }
    return windowed;
}

// Tiles that a workgroup holds --------------------------------------------------------------------

static size_t key_words(const gs_window_problem *problem) {
    return problem->source_dtype.size == 8 ? 2 : 1;
}

static size_t capacity_of(gs_shape shape) {
    return (size_t)shape.threads * shape.items;
}

// Shared memory also holds a bit for each cell, and two flags.
static bool shape_fits(const gs_gpu *gpu, gs_shape shape, size_t words) {
    return gs_workgroup_fits(gpu, shape.threads, 4 * (words + (capacity_of(shape) / 32) + 4));
}

static size_t bitset_words(size_t cells) {
    return gs_round_up(gs_ceil_div(cells, 32), SCAN_WORDS) + 1;
}

// `set_words` is the shared memory that is left for bitsets, if the method has any.
static bool tile_fits(const gs_window_tiling *tiling, size_t set_words) {
    size_t cells = 1;
    size_t sets = 0;
    for (int axis = 0; axis < tiling->workgroup_axes; axis++) {
        cells *= tiling->tile_cells[axis];
        sets += tiling->tile_outputs[axis];
    }
    return cells <= capacity_of(tiling->shape) &&
           (tiling->method != GS_BY_BITSETS || sets * bitset_words(cells) <= set_words);
}

// The share of a tile's cells along an axis that only its halo accounts for.
static double halo_share(const gs_window_tiling *tiling, int axis) {
    return 1 - ((double)tiling->tile_outputs[axis] / (double)tiling->tile_cells[axis]);
}

// Grows the tile for as long as it fits, always along the axis that wastes most on its halo. The
// first axis grows in steps of `multiple`. False if the tile does not fit to begin with.
static bool grow_tile(gs_window_tiling *tiling, size_t multiple, size_t set_words) {
    if (!tile_fits(tiling, set_words)) {
        return false;
    }
    unsigned failures[GS_WORKGROUP_AXES] = {0}; // Each one halves the axis's step.
    bool is_done[GS_WORKGROUP_AXES] = {false};
    for (;;) {
        int axis = -1;
        for (int other = 0; other < tiling->workgroup_axes; other++) {
            if (!is_done[other] &&
                (axis < 0 || halo_share(tiling, other) > halo_share(tiling, axis))) {
                axis = other;
            }
        }
        if (axis < 0) {
            break;
        }
        const size_t least_step = axis == 0 ? multiple : 1;
        const size_t outputs = tiling->tile_outputs[axis];
        const size_t step = gs_round_up(gs_max(outputs / 8 >> failures[axis], 1), least_step);
        set_tile_outputs(tiling, axis, gs_min(outputs + step, tiling->axes.at[axis].outputs));
        if (tiling->tile_outputs[axis] == outputs || !tile_fits(tiling, set_words)) {
            set_tile_outputs(tiling, axis, outputs);
            is_done[axis] = step == least_step;
            failures[axis]++;
        }
    }
    for (int axis = 0; axis < tiling->workgroup_axes; axis++) {
        even_out(tiling, axis, axis == 0 ? multiple : 1);
    }
    return true;
}

// A network finds one fixed rank. window_network.comp serves a window with absent cells by moving
// some of them to the front, which works if the pick falls by at most one for each of them.
static bool picks_suit_network(const gs_picks *picks) {
    bool suits = picks->writes != GS_WRITES_RANKS && picks->planes <= MOST_NETWORK_PLANES;
    for (size_t plane = 0; suits && plane < picks->planes; plane++) {
        const gs_pick *full = gs_picks_of(picks, plane) + picks->per_plane - 1;
        for (size_t absent = 1; absent < picks->per_plane; absent++) {
            const size_t low = (full - absent)->low;
            suits &= low <= full->low && full->low - low <= absent;
        }
    }
    return suits;
}

static bool tile_for_network(gs_window_tiling *tiling, const gs_gpu *gpu,
                             const gs_window_problem *problem, const gs_picks *picks) {
    const gs_window_tuning *tuning = &gpu->tuning.windows;
    const size_t cells = problem->window_cells;
    tiling->method = GS_BY_NETWORK;
    tiling->axes = problem->axes;
    tiling->shape = tuning->network;
    const int windowed = put_windowed_axes_first(&tiling->axes);
    if (cells * key_words(problem) > tuning->network_words || windowed > GS_WORKGROUP_AXES ||
        !shape_fits(gpu, tiling->shape, key_words(problem) * capacity_of(tiling->shape)) ||
        !picks_suit_network(picks)) {
        return false;
    }
    // The tile also spans the axis that is contiguous in memory, so that accesses coalesce. Where
    // that axis is short, the tile is filled up along the next one.
    const bool needs_contiguous_axis = !gs_is_windowed(&problem->axes.at[0]);
    if (needs_contiguous_axis && windowed < GS_WORKGROUP_AXES) {
        gs_move_axis(&tiling->axes, windowed, 0);
    }
    const int most_axes = (int)gs_min(tiling->axes.count, GS_WORKGROUP_AXES);
    tiling->workgroup_axes = most_axes;
    start_with_one_output(tiling);
    set_tile_outputs(tiling, 0, gs_min(tiling->axes.at[0].outputs, WHOLE_LINES));
    if (!grow_tile(tiling, WHOLE_LINES, 0)) {
        return false;
    }
    while (tiling->workgroup_axes > 1 && tiling->tile_cells[tiling->workgroup_axes - 1] == 1) {
        tiling->workgroup_axes--;
    }
    tiling->run_axis = problem->windows->footprint ? -1 : 0;
    tiling->run_count = tiling->run_axis < 0 ? cells : cells / tiling->axes.at[0].window.size;
    const double levels = log2((double)cells);
    const double comparators = (double)cells * levels * levels / 4;
    const double width_factor = key_words(problem) == 2 ? WIDE_NETWORK_FACTOR : 1;
    tiling->output_cost = OUTPUT_COST + (COMPARATOR_COST * comparators * width_factor);
    tiling->total_cost =
        tiling->output_cost * (double)(gs_output_count(&tiling->axes) * picks->planes);
    return true;
}

static size_t picks_per_output(const gs_picks *picks) {
    return picks->writes == GS_WRITES_ELEMENTS ? 1 : 2;
}

static bool tile_for_bitsets(gs_window_tiling *tiling, const gs_gpu *gpu,
                             const gs_window_problem *problem, const gs_picks *picks,
                             gs_shape shape) {
    tiling->method = GS_BY_BITSETS;
    tiling->axes = problem->axes;
    tiling->shape = shape;
    tiling->workgroup_axes = (int)gs_max(put_windowed_axes_first(&tiling->axes), 1);
    tiling->run_count = 0;

    // The amount of shared memory depends on the shape alone, so that windows share pipelines. The
    // sets get about two words for each cell, which is enough for a square tile.
    const size_t capacity = capacity_of(shape);
    const size_t padded = capacity / 32 * 33;
    const size_t sorting_words = (key_words(problem) + (problem->source_dtype.size > 2)) * padded;
    const size_t spare_words = (capacity / 32) + 4;
    const size_t device_words = gpu->adapter->info->shared_memory_size / 4;
    tiling->shared_words =
        gs_min(((key_words(problem) + 2) * padded) + 1024, device_words - spare_words);
    const bool can_sort = shape.items % 2 == 1 || (shape.items & (shape.items - 1)) == 0;
    if (problem->windows->footprint || tiling->workgroup_axes > GS_WORKGROUP_AXES || !can_sort ||
        capacity > MOST_TAGGED_CELLS || !shape_fits(gpu, shape, sorting_words)) {
        return false;
    }
    start_with_one_output(tiling);
    if (!grow_tile(tiling, 1, tiling->shared_words - (key_words(problem) * padded))) {
        return false;
    }
    const gs_tile_sizes sizes = gs_tile_sizes_of(tiling);
    const size_t scanned_words = picks_per_output(picks) * bitset_words(sizes.cells) / 2;
    tiling->output_cost =
        OUTPUT_COST + (double)(WORD_COST * tiling->workgroup_axes * scanned_words);
    const bool shuffles = shape.items % 2 == 0 && gs_shuffle_lanes(gpu, shape.threads) != 0;
    const double cell_cost = SORTED_CELL_COST + (shuffles ? 0 : UNSHUFFLED_CELL_COST);
    const double tile_cost =
        (cell_cost * (double)capacity) + (tiling->output_cost * (double)sizes.outputs);
    tiling->total_cost = tile_cost * (double)sizes.tiles * (double)picks->planes;
    // One thread serves many outputs.
    return gs_ceil_div(sizes.outputs, shape.threads) * 3 * bitset_words(sizes.cells) <
           MOST_ITERATIONS;
}

// Tiles in device memory --------------------------------------------------------------------------

size_t gs_tile_scratch_bytes(const gs_window_tiling *tiling, const gs_window_problem *problem,
                             const gs_picks *picks) {
    const gs_tile_sizes sizes = gs_tile_sizes_of(tiling);
    const size_t pair_bytes =
        picks->writes == GS_WRITES_PAIRS ? sizes.outputs * sizeof(gs_pair) : 0;
    if (tiling->method != GS_BY_BANDS) {
        return pair_bytes;
    }
    // Keys and places, which a sort of long rows holds twice more, and then the sets.
    const size_t item_bytes = 4 * (key_words(problem) + 1);
    return pair_bytes + (3 * item_bytes * sizes.slots) + (tiling->bands * sizes.slots / 4);
}

// The runs extend along the first axis that has a window. A box that is much longer along another
// axis has far fewer runs along that one, which is worth reading it out of order.
static void choose_run_axis(gs_window_tiling *tiling, const uint8_t *footprint) {
    gs_sliding_axes *axes = &tiling->axes;
    int first = 0;
    while (first + 1 < axes->count && !gs_is_windowed(&axes->at[first])) {
        first++;
    }
    for (int axis = first + 1; axis < axes->count; axis++) {
        if (axes->at[axis].window.size > 2 * axes->at[first].window.size) {
            gs_move_axis(axes, axis, first);
        }
    }
    tiling->run_axis = first;
    tiling->run_count = gs_list_runs(axes, footprint, first, NULL, NULL);
}

// A tile `scale` times the window along each axis that has one, and longer if that is very small.
static void scale_tile(gs_window_tiling *tiling, double scale) {
    size_t other_cells = 1;
    for (int axis = tiling->axes.count - 1; axis >= 0; axis--) {
        const gs_sliding_axis *it = &tiling->axes.at[axis];
        size_t outputs = gs_max((size_t)(scale * (double)(it->window.size - 1)), 1);
        if (axis == tiling->run_axis) {
            const size_t least_cells = LEAST_BANDED_CELLS / other_cells;
            outputs = gs_max(outputs, gs_max(least_cells, it->window.size) - it->window.size + 1);
        }
        set_tile_outputs(tiling, axis, gs_min(outputs, it->outputs));
        even_out(tiling, axis, 1);
        // The product is capped, since a tile with many axes could overflow it.
        other_cells = gs_min(other_cells * tiling->tile_cells[axis], (size_t)1 << 31);
    }
}

static bool has_bounded_cells(const gs_window_tiling *tiling) {
    double cells = 1;
    for (int axis = 0; axis < tiling->axes.count; axis++) {
        cells *= (double)tiling->tile_cells[axis];
    }
    return cells < 1 << 28;
}

// Cuts the tile's ranks into about `bands`, and prices that. False if a thread would work too long.
static bool cut_into_bands(gs_window_tiling *tiling, const gs_picks *picks, size_t bands) {
    const gs_tile_sizes sizes = gs_tile_sizes_of(tiling);
    const size_t words = sizes.slots / 32;
    tiling->band_words = gs_ceil_div(words, bands);
    tiling->bands = gs_ceil_div(words, tiling->band_words);
    tiling->section_words =
        words <= LONGEST_LONE_SECTION ? words : gs_max((size_t)sqrt((double)words), 64);
    tiling->sections = gs_ceil_div(words, tiling->section_words);

    const size_t searches = picks_per_output(picks);
    const size_t counts = 1 + (searches * gs_ceil_log2(tiling->bands));
    const size_t scanned_cells = searches * 32 * tiling->band_words;
    tiling->output_cost = (2 * OUTPUT_COST) + (double)(RUN_COST * counts * tiling->run_count) +
                          (double)(BAND_CELL_COST * scanned_cells);
    const double slot_cost = BANDED_CELL_COST + (double)(SET_BIT_COST * tiling->bands);
    tiling->total_cost =
        (double)sizes.tiles * ((slot_cost * (double)sizes.slots) +
                               (tiling->output_cost * (double)(sizes.outputs * picks->planes)));
    return (counts * ((tiling->run_count / 4) + 6)) + (scanned_cells / 32) < MOST_ITERATIONS;
}

// The cost stays infinite if no tile serves.
static void tile_for_bands(gs_window_tiling *best, const gs_gpu *gpu,
                           const gs_window_problem *problem, const gs_picks *picks) {
    static const double scales[] = {0.125, 0.25, 0.5, 1, 2, 3, 6};
    const size_t most_bytes = gs_min(gs_memory_budget(&gpu->device->local),
                                     gs_min(gpu->adapter->info->max_allocation_size, 1U << 31));
    gs_window_tiling tiling = {.method = GS_BY_BANDS, .axes = problem->axes};
    choose_run_axis(&tiling, problem->windows->footprint);
    best->total_cost = INFINITY;
    for (size_t i = 0; i < sizeof scales / sizeof *scales; i++) {
        scale_tile(&tiling, scales[i]);
        for (size_t bands = 1; bands <= MOST_BANDS && has_bounded_cells(&tiling); bands *= 2) {
            if (cut_into_bands(&tiling, picks, bands) && tiling.total_cost < best->total_cost &&
                gs_tile_scratch_bytes(&tiling, problem, picks) <= most_bytes) {
                *best = tiling;
            }
        }
    }
}

// The choice --------------------------------------------------------------------------------------

static void keep_cheaper(gs_window_tiling *best, const gs_window_tiling *other) {
    if (other->total_cost < best->total_cost) {
        *best = *other;
    }
}

bool gs_choose_window_tiling(gs_window_tiling *best, const gs_gpu *gpu,
                             const gs_window_problem *problem, const gs_picks *picks) {
    // The kernels of the bands serve every window, so a small array is spared compiling others.
    const gs_window_tuning *tuning = &gpu->tuning.windows;
    const bool may_specialize = gs_output_count(&problem->axes) >= tuning->specialized_outputs;
    gs_window_tiling tiling;
    const bool has_network = may_specialize && tile_for_network(&tiling, gpu, problem, picks);
    // No method that sorts can beat a network that costs less than the sort alone.
    if (has_network && tiling.output_cost * (double)picks->planes <= SORTED_CELL_COST) {
        *best = tiling;
        return true;
    }
    tile_for_bands(best, gpu, problem, picks);
    best->total_cost *= tuning->band_cost / 100.0;
    if (has_network) {
        keep_cheaper(best, &tiling);
    }
    for (int i = 0; may_specialize && i < GS_WINDOW_TILE_SHAPES; i++) {
        if (tile_for_bitsets(&tiling, gpu, problem, picks, tuning->tiles[i])) {
            keep_cheaper(best, &tiling);
        }
    }
    return best->total_cost < INFINITY;
}
