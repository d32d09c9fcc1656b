// Reduces a window operation to its essential axes, and chooses its method.
#include "cpu/windows/plan.h"

#include "common/region.h"
#include "cpu/kernels.h"
#include "cpu/windows/thresholds.h"

#include <stdlib.h>

static const gs_window_axis unfiltered = {.size = 1, .border = GS_BORDER_NEAREST};

// Whether two unfiltered axes can be walked as one.
static bool can_merge(const gs_block_axis *outer, const gs_block_axis *inner) {
    bool can = outer->window.size == 1 && inner->window.size == 1;
    for (int array = 0; array < GS_WINDOW_ARRAYS; array++) {
        can &= outer->strides[array] == (ptrdiff_t)inner->length * inner->strides[array];
    }
    return can;
}

static void append_axis(gs_window_plan *plan, gs_block_axis axis) {
    if (plan->ndim > 0 && can_merge(gs_last_axis(plan), &axis)) {
        axis.length *= plan->axes[--plan->ndim].length;
    }
    plan->axes[plan->ndim++] = axis;
}

// Lists the axes that matter, with the input's fastest last.
static void list_axes(gs_window_plan *plan, const gs_windows *windows, const gs_array *input,
                      const ptrdiff_t *result_strides) {
    size_t footprint_strides[GS_MAX_DIMS];
    size_t box_cells = 1;
    for (int axis = input->ndim - 1; axis >= 0; axis--) {
        footprint_strides[axis] = box_cells;
        box_cells *= windows->axes[axis].size;
    }
    plan->window_cells = box_cells;
    for (size_t cell = 0; windows->footprint && cell < box_cells; cell++) {
        plan->window_cells -= windows->footprint[cell] == 0;
    }
    plan->is_box = plan->window_cells == box_cells;

    int order[GS_MAX_DIMS];
    gs_axes_in_memory_order(input, order);
    for (int i = 0; i < input->ndim; i++) {
        const int axis = order[i];
        const gs_window_axis window = windows->axes[axis];
        const ptrdiff_t mask_stride = windows->mask.data ? windows->mask.strides[axis] : 0;
        if (window.size > 1 || input->shape[axis] > 1) {
            append_axis(plan,
                        (gs_block_axis){
                            .window = window.size > 1 ? window : unfiltered,
                            .length = (size_t)input->shape[axis],
                            .strides = {input->strides[axis], mask_stride, result_strides[axis]},
                            .footprint_stride = footprint_strides[axis],
                        });
        }
    }
    // Blocks are read and written as matrices, which need two axes.
    for (; plan->ndim < 2; plan->ndim++) {
        plan->axes[1] = plan->axes[0];
        plan->axes[0] = (gs_block_axis){.window = unfiltered, .length = 1};
    }
}

size_t gs_window_lanes(const gs_window_plan *plan, gs_route method) {
    const size_t lanes = gs_cpu_kernels_for(gs_max(plan->element_size, 4))->lanes;
    const bool has_narrow_keys = method == GS_ROUTE_WINDOW_NETWORK && plan->element_size <= 2;
    return has_narrow_keys && lanes > 1 ? 2 * lanes : lanes;
}

static size_t most_cells_for_network(const gs_window_plan *plan, bool is_one_run) {
    const size_t lanes = gs_window_lanes(plan, GS_ROUTE_WINDOW_NETWORK);
    if (!is_one_run) {
        return GS_NETWORK_CELLS + (GS_NETWORK_CELLS_PER_DOUBLING * gs_ceil_log2(gs_max(lanes, 2)));
    }
    return lanes > gs_window_lanes(plan, GS_ROUTE_WINDOW_SORTED_LANES) ? GS_MAX_NARROW_NETWORK_RUN
                                                                       : GS_MAX_NETWORK_RUN;
}

static gs_route choose_method(const gs_window_plan *plan, const gs_windows *windows) {
    const size_t lanes = gs_window_lanes(plan, GS_ROUTE_WINDOW_SORTED_LANES);
    const size_t cells = plan->window_cells;
    if (windows->statistic == GS_RANK_OF_ELEMENT) {
        const bool is_short = cells <= GS_COMPARED_CELLS_PER_LANE * lanes;
        return gs_route_is_wanted(GS_ROUTE_WINDOW_COMPARISONS, is_short)
                   ? GS_ROUTE_WINDOW_COMPARISONS
                   : GS_ROUTE_WINDOW_COUNTING_TREE;
    }
    int filtered_axes = 0;
    for (int axis = 0; axis < plan->ndim; axis++) {
        filtered_axes += plan->axes[axis].window.size > 1;
    }
    const bool is_one_run = plan->is_box && filtered_axes <= 1;
    const bool is_small = cells <= most_cells_for_network(plan, is_one_run);
    if (cells <= GS_MAX_NETWORK_CELLS && gs_route_is_wanted(GS_ROUTE_WINDOW_NETWORK, is_small)) {
        return GS_ROUTE_WINDOW_NETWORK;
    }
    if (is_one_run && gs_route_is_wanted(GS_ROUTE_WINDOW_SORTED_LANES,
                                         cells <= GS_SORTED_CELLS_PER_LANE * lanes)) {
        return GS_ROUTE_WINDOW_SORTED_LANES;
    }
    // Bitsets find one element of each window, where a quantile may need two.
    const bool is_filter = windows->statistic != GS_WINDOW_QUANTILES;
    return is_filter && gs_route_is_wanted(GS_ROUTE_WINDOW_BITSETS, !is_one_run)
               ? GS_ROUTE_WINDOW_BITSETS
               : GS_ROUTE_WINDOW_CURSOR;
}

// For each output, bitsets search a tile once for every term, and the cursor handles every run.
// Only a box lets bitsets skip most of a large tile cheaply.
static bool cursor_beats_bitsets(const gs_window_plan *plan) {
    const size_t tile_cells = plan->plane_cells / gs_last_axis(plan)->cells * gs_tile_width(plan);
    const size_t lanes = gs_cpu_kernels_for(sizeof(uint32_t))->lanes;
    return !plan->is_box && plan->bitsets.term_count * tile_cells >
                                GS_CELLS_PER_CURSOR_RUN * lanes * plan->run_count;
}

static gs_status plan_blocks(gs_window_plan *plan, gs_route method, const gs_windows *windows) {
    plan->method = method;
    gs_shape_blocks(plan);
    return gs_list_window_cells(plan, plan->is_box ? NULL : windows->footprint);
}

gs_status gs_plan_windows(gs_window_plan *plan, const gs_windows *windows, const gs_array *input,
                          const ptrdiff_t *result_strides) {
    *plan = (gs_window_plan){.element_size = input->dtype.size};
    list_axes(plan, windows, input, result_strides);
    const gs_window_plan unshaped = *plan;
    GS_TRY(plan_blocks(plan, choose_method(plan, windows), windows));
    if (plan->method == GS_ROUTE_WINDOW_BITSETS &&
        !gs_route_is_wanted(GS_ROUTE_WINDOW_BITSETS, !cursor_beats_bitsets(plan))) {
        gs_free_window_plan(plan);
        *plan = unshaped;
        GS_TRY(plan_blocks(plan, GS_ROUTE_WINDOW_CURSOR, windows));
    }
    gs_note_route(plan->method);
    return GS_OK;
}

void gs_free_window_plan(const gs_window_plan *plan) {
    free(plan->runs);
    free(plan->line_starts);
    free(plan->bitsets.rectangles);
}
