// A call of a window operation, reduced to the fewest axes, or a piece of such a call.
#pragma once

#include "ops/windows.h"
#include "system/arithmetic.h"
#include "vulkan/windows/constants.h"

typedef struct gs_sliding_axis {
    gs_window_axis window;
    size_t length;       // Of the source.
    size_t first_output; // A piece gives results for only some of its source's elements.
    size_t outputs;
    ptrdiff_t source_stride; // In bytes, like the next two.
    ptrdiff_t result_stride;
    size_t footprint_stride;
} gs_sliding_axis;

// The axes may be in any order, since each has its own strides. There is at least one.
typedef struct gs_sliding_axes {
    int count;
    gs_sliding_axis at[GS_MAX_DIMS];
} gs_sliding_axes;

typedef struct gs_window_problem {
    const gs_windows *windows;
    gs_dtype source_dtype;
    gs_dtype result_dtype;
    gs_sliding_axes axes; // By rising stride in the source.
    size_t window_cells;  // Those that the footprint marks.

    // The result has a plane, of the source's shape, for each quantile.
    size_t planes;
    ptrdiff_t plane_stride;
} gs_window_problem;

void gs_describe_windows(gs_window_problem *problem, const gs_windows *windows,
                         const gs_array *input, const gs_array *result);

// Of one plane.
size_t gs_output_count(const gs_sliding_axes *axes);

static inline bool gs_is_windowed(const gs_sliding_axis *axis) {
    return axis->window.size > 1;
}

bool gs_has_cut_off_border(const gs_sliding_axes *axes);

// Moves one axis to an earlier position, and keeps the order of the others.
void gs_move_axis(gs_sliding_axes *axes, int from, int to);

// Lists a window's cells as runs of offsets from its corner, in a tile that has `tile_cells` along
// each axis. Runs extend along `run_axis`, before which the tile must be one cell wide; with -1
// each is a single cell. Returns their number, which is all that it finds if `runs` is null.
size_t gs_list_runs(const gs_sliding_axes *axes, const uint8_t *footprint, int run_axis,
                    const size_t *tile_cells, gs_offset_run *runs);
