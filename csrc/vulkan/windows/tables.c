#include "vulkan/windows/tables.h"

#include "common/keys.h"
#include "ops/ranks.h"

#include <stdlib.h>
#include <string.h>

static gs_divisor divisor_of(size_t value) {
    const size_t shift = gs_ceil_log2(value);
    const uint64_t excess = (UINT64_C(1) << shift) - value;
    return (gs_divisor){value, (uint32_t)((excess << 32) / value) + 1, shift};
}

static gs_tiled_axis tiled_axis(const gs_window_problem *problem, const gs_window_tiling *tiling,
                                int axis) {
    const gs_divisor one = divisor_of(1);
    if (axis >= tiling->axes.count) {
        return (gs_tiled_axis){one, one, one, .source_length = 1, .outputs = 1};
    }
    const gs_sliding_axis *it = &tiling->axes.at[axis];
    return (gs_tiled_axis){
        .tiles = divisor_of(gs_ceil_div(it->outputs, tiling->tile_outputs[axis])),
        .tile_cells = divisor_of(tiling->tile_cells[axis]),
        .tile_outputs = divisor_of(tiling->tile_outputs[axis]),
        .source_length = it->length,
        .first_output = it->first_output,
        .outputs = it->outputs,
        .before = it->window.before,
        .border = it->window.border,
        .source_stride = it->source_stride / problem->source_dtype.size,
        .result_stride = it->result_stride / problem->result_dtype.size,
    };
}

// The offset from a window's corner to the last cell of its box, or else to its own element.
static size_t offset_in_window(const gs_window_tiling *tiling, bool of_last_cell) {
    size_t offset = 0;
    for (int axis = tiling->axes.count - 1; axis >= 0; axis--) {
        const gs_window_axis *window = &tiling->axes.at[axis].window;
        offset = (offset * tiling->tile_cells[axis]) +
                 (of_last_cell ? window->size - 1 : window->before);
    }
    return offset;
}

static gs_window_table table_head(const gs_window_problem *problem, const gs_picks *picks,
                                  const gs_window_tiling *tiling) {
    const gs_windows *windows = problem->windows;
    const gs_dtype dtype = problem->source_dtype;
    const gs_tile_sizes sizes = gs_tile_sizes_of(tiling);
    const gs_tie_weights weights = picks->writes == GS_WRITES_RANKS
                                       ? gs_tie_weights_of(windows->rank_method)
                                       : (gs_tie_weights){0};
    return (gs_window_table){
        .constant = windows->constant << (64 - (8 * dtype.size)),
        .missing = gs_missing(gs_format_of(problem->result_dtype)),
        .last_present = gs_key_map_for(dtype, false, 8).first_nan - gs_has_missing_values(dtype),
        .tile_outputs = divisor_of(sizes.outputs),
        .tile_cells = sizes.cells,
        .axis_count = tiling->axes.count,
        .window_cells = problem->window_cells,
        .least_count = picks->least_count,
        .run_count = tiling->run_count,
        .span = offset_in_window(tiling, true) + 1,
        .writes = picks->writes,
        .own_offset = offset_in_window(tiling, false),
        .low_weight = weights.low,
        .high_weight = weights.high,
        .tile_slots = divisor_of(sizes.slots),
        .bands = tiling->bands,
        .band_words = tiling->band_words,
        .sections = tiling->sections,
        .section_words = tiling->section_words,
    };
}

static void mark_runs(uint32_t *bits, const gs_offset_run *runs, size_t count) {
    for (const gs_offset_run *run = runs; run < runs + count; run++) {
        for (uint32_t offset = run->begin; offset < run->end; offset++) {
            bits[offset / 32] |= UINT32_C(1) << (offset % 32);
        }
    }
}

// Makes room for another part, and returns its offset.
static size_t reserve(gs_window_tables *tables, size_t bytes) {
    const size_t offset = tables->size;
    tables->size += gs_round_up(bytes, 16);
    return offset;
}

gs_status gs_write_window_tables(gs_window_tables *tables, const gs_window_problem *problem,
                                 const gs_picks *picks, const gs_window_tiling *tiling) {
    const gs_window_table head = table_head(problem, picks, tiling);
    const int axis_count = (int)gs_max(tiling->axes.count, GS_WORKGROUP_AXES);
    const size_t pick_bytes = picks->planes * picks->per_plane * sizeof *picks->list;
    *tables = (gs_window_tables){0};
    reserve(tables, sizeof head + (axis_count * sizeof(gs_tiled_axis)));
    tables->runs = reserve(tables, tiling->run_count * sizeof(gs_offset_run));
    tables->picks = reserve(tables, pick_bytes);
    tables->formula = reserve(tables, sizeof picks->formula);
    if (tiling->method == GS_BY_BANDS && problem->window_cells < head.span) {
        // With a clear bit at the span itself, which stands for all the offsets beyond.
        tables->footprint_bits = reserve(tables, 4 * ((size_t)(head.span / 32) + 1));
    }
    tables->data = calloc(tables->size, 1);
    if (!tables->data) {
        return gs_out_of_host_memory("describe windows to a device");
    }

    memcpy(tables->data, &head, sizeof head);
    gs_tiled_axis *axes = (gs_tiled_axis *)(tables->data + sizeof head);
    for (int axis = 0; axis < axis_count; axis++) {
        axes[axis] = tiled_axis(problem, tiling, axis);
    }
    gs_offset_run *runs = (gs_offset_run *)(tables->data + tables->runs);
    if (tiling->run_count != 0) {
        gs_list_runs(&tiling->axes, problem->windows->footprint, tiling->run_axis,
                     tiling->tile_cells, runs);
    }
    memcpy(tables->data + tables->picks, picks->list, pick_bytes);
    memcpy(tables->data + tables->formula, &picks->formula, sizeof picks->formula);
    if (tables->footprint_bits) {
        mark_runs((uint32_t *)(tables->data + tables->footprint_bits), runs, tiling->run_count);
    }
    return GS_OK;
}
