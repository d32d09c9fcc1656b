// Records the kernels of a tiling, for one batch of tiles after another. A batch is as many tiles
// as the scratch memory holds, and is all of them if the method needs none.
#include "vulkan/windows/resident.h"

#include "common/keys.h"
#include "vulkan/sort/equal_rows.h"
#include "vulkan/transfer/transfer.h"
#include "vulkan/windows/tables.h"

extern const gs_shader gs_window_network_shader, gs_window_bitsets_shader, gs_band_keys_shader,
    gs_band_sets_shader, gs_band_search_shader, gs_window_interpolate_shader;

enum {
    // Submissions are paced by items, each about as much work as a pass of a sort spends on one.
    ITEM_COST = 200,
};

static const gs_shape one_each = {128, 1};

typedef struct recorder {
    gs_runner runner;
    const gs_window_problem *problem;
    const gs_picks *picks;
    const gs_window_tiling *tiling;
    gs_tile_sizes sizes;
    gs_window_constants constants; // For the batch and the plane being recorded.
    uint64_t formula;              // Its address.
    gs_buffer *keys;
    gs_buffer *sorted_places;
    gs_buffer *pairs;
} recorder;

static size_t items_costing(double instructions) {
    return (size_t)(instructions / ITEM_COST) + 1;
}

// A kernel with one thread for each of `count` things.
static gs_dispatch for_each(const recorder *r, const gs_shader *shader, size_t count) {
    return gs_elementwise(r->runner.gpu, shader, one_each, count, r->problem->source_dtype.size,
                          &r->constants, sizeof r->constants);
}

// A kernel with one workgroup for each tile of the batch.
static gs_dispatch for_each_tile(const recorder *r, const gs_shader *shader) {
    const gs_window_tiling *tiling = r->tiling;
    gs_dispatch dispatch = for_each(r, shader, r->constants.tiles);
    dispatch.groups = r->constants.tiles;
    dispatch.items *=
        r->sizes.cells + items_costing(tiling->output_cost * (double)r->sizes.outputs);
    dispatch.kernel.threads = tiling->shape.threads;
    dispatch.kernel.items = tiling->shape.items;
    dispatch.kernel.own[0] = tiling->workgroup_axes;
    return dispatch;
}

static gs_status record_network(recorder *r, size_t plane) {
    gs_dispatch dispatch = for_each_tile(r, &gs_window_network_shader);
    gs_compute_kernel *kernel = &dispatch.kernel;
    kernel->items = r->problem->window_cells;
    kernel->own[1] = r->tiling->shape.items;
    kernel->own[2] = r->problem->window_cells / r->tiling->run_count;
    kernel->own[3] = gs_picks_of(r->picks, plane)[r->picks->per_plane - 1].low;
    kernel->own[4] = r->picks->writes == GS_WRITES_PAIRS;
    return gs_runner_dispatch(&r->runner, &dispatch);
}

static gs_status record_bitsets(recorder *r) {
    gs_dispatch dispatch = for_each_tile(r, &gs_window_bitsets_shader);
    gs_compute_kernel *kernel = &dispatch.kernel;
    kernel->indexed = kernel->element_size > 2;
    kernel->lanes = gs_shuffle_lanes(r->runner.gpu, kernel->threads);
    kernel->fast = kernel->shuffles = kernel->lanes != 0;
    kernel->own[1] = r->tiling->shared_words;
    return gs_runner_dispatch(&r->runner, &dispatch);
}

static size_t key_size(const recorder *r) {
    return r->problem->source_dtype.size == 8 ? 8 : 4;
}

// All that the method of bands does once for a batch, however many planes there are.
static gs_status record_band_sets(recorder *r) {
    const gs_window_tiling *tiling = r->tiling;
    const size_t tiles = r->constants.tiles;
    const gs_dispatch copying = for_each(r, &gs_band_keys_shader, tiles * r->sizes.slots);
    GS_TRY(gs_runner_dispatch(&r->runner, &copying));

    const ptrdiff_t shape[] = {(ptrdiff_t)tiles, (ptrdiff_t)r->sizes.slots};
    const gs_request sort = {
        .input = {NULL, r->keys, {GS_UNSIGNED, key_size(r), false}, 2, shape, NULL},
        .axis = 1,
        .indices = {NULL, r->sorted_places, {GS_SIGNED, 4, false}, 2, shape, NULL},
    };
    GS_TRY(gs_record_sort(&r->runner, &sort));

    gs_dispatch building =
        for_each(r, &gs_band_sets_shader, tiles * tiling->sections * tiling->bands);
    building.kernel.element_size = key_size(r);
    building.items *= tiling->section_words;
    r->constants.adds_earlier_sections = false;
    GS_TRY(gs_runner_dispatch(&r->runner, &building));
    r->constants.adds_earlier_sections = true;
    return tiling->sections > 1 ? gs_runner_dispatch(&r->runner, &building) : GS_OK;
}

static gs_status record_band_search(recorder *r) {
    gs_dispatch dispatch =
        for_each(r, &gs_band_search_shader, r->constants.tiles * r->sizes.outputs);
    dispatch.items *= items_costing(r->tiling->output_cost);
    return gs_runner_dispatch(&r->runner, &dispatch);
}

// For a device without 64-bit integers. Each quantile replaces its pair's low element.
static gs_status interpolate_on_host(recorder *r, size_t plane, size_t count) {
    gs_pair *pairs = malloc(count * sizeof *pairs);
    if (!pairs) {
        return gs_out_of_host_memory("interpolate rolling quantiles");
    }
    gs_status status = gs_runner_read(&r->runner, r->pairs, pairs, count * sizeof *pairs);
    const gs_picks *picks = r->picks;
    for (gs_pair *it = pairs; status == GS_OK && it < pairs + count; it++) {
        if (it->count < picks->least_count || it->count > r->problem->window_cells) {
            it->low = gs_missing(picks->formula.result);
        } else {
            const uint64_t weight =
                gs_picks_of(picks, plane)[it->count - picks->least_count].weight;
            it->low = gs_quantile_of(picks->formula, it->low, it->high, gs_real_with_bits(weight));
        }
    }
    gs_region words;
    gs_region_start(&words, (char *)pairs, (gs_dtype){GS_UNSIGNED, 8, false});
    gs_region_append(&words, count * sizeof *pairs / 8, 8);
    const gs_transfer upload = {.uploads = true,
                                .buffer = r->pairs,
                                .element_size = 8,
                                .region = &words,
                                .count = words.count,
                                .cancel = r->runner.cancel};
    status = status ? status : gs_run_transfer(r->runner.gpu, &upload);
    free(pairs);
    return status;
}

static gs_status record_interpolation(recorder *r, size_t plane) {
    const gs_interpolate_constants constants = {
        .formula = r->formula,
        .picks = r->constants.picks,
        .pairs = r->constants.pairs,
        .result = r->constants.result,
        .pair_count = r->constants.tiles * r->sizes.outputs,
        .least_count = r->picks->least_count,
        .result_size = r->problem->result_dtype.size,
    };
    if (!gs_uses_fast_kernels(r->runner.gpu) && !gs_is_dry_run(&r->runner)) {
        GS_TRY(interpolate_on_host(r, plane, constants.pair_count));
    }
    const gs_dispatch dispatch =
        gs_elementwise(r->runner.gpu, &gs_window_interpolate_shader, one_each, constants.pair_count,
                       0, &constants, sizeof constants);
    return gs_runner_dispatch(&r->runner, &dispatch);
}

// `picks` and `result` are the addresses for the first plane.
static gs_status record_batch(recorder *r, uint64_t picks, uint64_t result) {
    const gs_window_method method = r->tiling->method;
    GS_TRY(method == GS_BY_BANDS ? record_band_sets(r) : GS_OK);
    for (size_t plane = 0; plane < r->picks->planes; plane++) {
        r->constants.picks = picks + (plane * r->picks->per_plane * sizeof(gs_pick));
        r->constants.result = result + (plane * (size_t)r->problem->plane_stride);
        GS_TRY(method == GS_BY_NETWORK   ? record_network(r, plane)
               : method == GS_BY_BITSETS ? record_bitsets(r)
                                         : record_band_search(r));
        GS_TRY(r->pairs ? record_interpolation(r, plane) : GS_OK);
    }
    return GS_OK;
}

static size_t tiles_per_batch(const recorder *r) {
    const gs_gpu *gpu = r->runner.gpu;
    const size_t tile_bytes = gs_tile_scratch_bytes(r->tiling, r->problem, r->picks);
    if (tile_bytes == 0) {
        return r->sizes.tiles;
    }
    const size_t bytes =
        gs_min(gs_min(gpu->tuning.windows.scratch_bytes, gpu->adapter->info->max_allocation_size),
               gs_memory_budget(&gpu->device->local));
    const size_t batches = gs_ceil_div(r->sizes.tiles, gs_max(bytes / tile_bytes, 1));
    return gs_ceil_div(r->sizes.tiles, batches);
}

static gs_status acquire_scratch(recorder *r, size_t tiles) {
    if (r->picks->writes == GS_WRITES_PAIRS) {
        GS_TRY(
            gs_runner_scratch(&r->runner, tiles * r->sizes.outputs * sizeof(gs_pair), &r->pairs));
        r->constants.pairs = r->pairs->address;
    }
    if (r->tiling->method == GS_BY_BANDS) {
        const size_t slots = tiles * r->sizes.slots;
        // Each set has 8 bytes for every 32 slots, and the total of each section.
        const size_t set_bytes = (slots / 4) + (4 * tiles * r->tiling->sections);
        gs_buffer *sets = NULL;
        GS_TRY(gs_runner_scratch(&r->runner, slots * key_size(r), &r->keys));
        GS_TRY(gs_runner_scratch(&r->runner, slots * 4, &r->sorted_places));
        GS_TRY(gs_runner_scratch(&r->runner, r->tiling->bands * set_bytes, &sets));
        r->constants.keys = r->keys->address;
        r->constants.sorted_places = r->sorted_places->address;
        r->constants.sets = sets->address;
    }
    return GS_OK;
}

static gs_status record_batches(recorder *r, const gs_buffer *source, const gs_buffer *result) {
    gs_window_tables tables;
    gs_buffer *uploaded = NULL;
    GS_TRY(gs_write_window_tables(&tables, r->problem, r->picks, r->tiling));
    const gs_status status = gs_runner_upload(&r->runner, tables.data, tables.size, &uploaded);
    free(tables.data);
    GS_TRY(status);

    const gs_windows *windows = r->problem->windows;
    const gs_dtype dtype = r->problem->source_dtype;
    const bool descends = windows->statistic == GS_RANK_OF_ELEMENT && windows->descending;
    const gs_key_map map = gs_key_map_for(dtype, descends, 8);
    r->formula = uploaded->address + tables.formula;
    r->constants = (gs_window_constants){
        .target = {.flip = map.flip,
                   .bias = map.bias,
                   .flags = gs_is_float(dtype) ? GS_FLOAT_KEYS : 0},
        .table = uploaded->address,
        .runs = uploaded->address + tables.runs,
        .source = source->address,
        .footprint_bits = tables.footprint_bits ? uploaded->address + tables.footprint_bits : 0,
    };
    const size_t batch = tiles_per_batch(r);
    GS_TRY(acquire_scratch(r, batch));
    const size_t result_offset = r->picks->first_plane * (size_t)r->problem->plane_stride;
    for (size_t first = 0; first < r->sizes.tiles; first += batch) {
        r->constants.first_tile = first;
        r->constants.tiles = gs_min(batch, r->sizes.tiles - first);
        GS_TRY(record_batch(r, uploaded->address + tables.picks, result->address + result_offset));
    }
    return GS_OK;
}

static gs_status run_planes(gs_window_run *run, const gs_window_problem *problem,
                            const gs_picks *picks, const gs_buffer *source,
                            const gs_buffer *result) {
    gs_window_tiling tiling;
    if (!gs_choose_window_tiling(&tiling, run->gpu, problem, picks)) {
        run->is_beyond_device = true;
        return GS_OK;
    }
    recorder r = {
        .problem = problem, .picks = picks, .tiling = &tiling, .sizes = gs_tile_sizes_of(&tiling)};
    gs_status status = gs_runner_open(run->gpu, run->cancel, run->profile, &r.runner);
    status = status ? status : record_batches(&r, source, result);
    return gs_runner_finish(&r.runner, status);
}

gs_status gs_run_resident_windows(gs_window_run *run, const gs_window_problem *problem,
                                  gs_buffer *source, gs_buffer *result) {
    for (size_t plane = 0; plane < problem->planes && !run->is_beyond_device;) {
        gs_picks picks;
        GS_TRY(gs_list_picks(&picks, problem, plane));
        const gs_status status = run_planes(run, problem, &picks, source, result);
        free(picks.list);
        GS_TRY(status);
        plane += picks.planes;
    }
    return GS_OK;
}
