// How the CPU cuts a window operation into blocks, and which method it uses on them.
//
// A block is a box of outputs. Its cells are the keys that the windows of those outputs cover,
// borders included, and lie densely in scratch memory. All blocks have one shape, so the last along
// an axis may compute a few outputs that are not written. docs/internals/windows.md has pictures.
//
//     line    The outputs along the last axis on which the window extends, and any axes after it.
//             Their windows start at consecutive cells.
//     run     Cells of a window that follow each other along that axis.
//     plane   For the methods that sort: the part of a block that one position on each of the
//             unfiltered axes gives. Those axes come first, so no window spans two planes.
//     row     In a plane, the cells along the last axis.
#pragma once

#include "cpu/route.h"
#include "ops/windows.h"

enum {
    GS_INPUT_ARRAY,
    GS_MASK_ARRAY,
    GS_RESULT_ARRAY,
    GS_WINDOW_ARRAYS,
};

typedef struct gs_block_axis {
    gs_window_axis window;
    size_t length;                       // Of the arrays.
    ptrdiff_t strides[GS_WINDOW_ARRAYS]; // In bytes.
    size_t footprint_stride;
    size_t outputs; // A block's extent in outputs,
    size_t cells;   // and in cells.
    size_t pitch;   // From one cell to its neighbour along this axis.
} gs_block_axis;

typedef struct gs_cell_run {
    uint32_t offset; // Of its first cell, from the first cell of the window's box.
    uint32_t length;
} gs_cell_run;

// Runs of a window that cover the same columns in consecutive rows of a plane.
typedef struct gs_cell_rectangle {
    uint32_t left;
    uint32_t right; // Like `bottom`, it is one past the end.
    uint32_t top;
    uint32_t bottom;
    uint32_t term; // Rectangles that cover the same columns make up one term.
} gs_cell_rectangle;

// What the bitset method adds to a plan. It sorts a plane in tiles, which stand side by side.
typedef struct gs_bitset_plan {
    size_t tile_outputs; // Along a line. A multiple of the lanes, as is the length of a line.
    size_t band_size;    // The most sorted cells that are searched at once. A multiple of 128.
    bool has_bands;      // Then the tile is the whole block.
    size_t term_count;
    size_t rectangle_count;
    gs_cell_rectangle *rectangles; // By rising term.
} gs_bitset_plan;

typedef struct gs_window_plan {
    gs_route method;
    size_t element_size;
    int ndim; // At least 2. The axes are in the order in which a block holds them.
    int line_axis;
    gs_block_axis axes[GS_MAX_DIMS + 1];

    bool is_box;
    size_t window_cells;
    size_t run_count;
    gs_cell_run *runs;
    size_t run_pitch; // From one cell of a run to the next. It is 1 for the methods that sort.

    size_t block_count;
    size_t block_cells;
    size_t block_outputs;
    size_t line_count;
    size_t line_length;
    uint32_t *line_starts; // For each line, the first cell of its first window's box.

    size_t plane_count;
    size_t plane_cells;
    size_t plane_lines;
    gs_bitset_plan bitsets;
} gs_window_plan;

// `result_strides` are those of the result's axes that match the input's.
gs_status gs_plan_windows(gs_window_plan *plan, const gs_windows *windows, const gs_array *input,
                          const ptrdiff_t *result_strides);

// Also after a failure.
void gs_free_window_plan(const gs_window_plan *plan);

static inline bool gs_method_sorts(gs_route method) {
    return method == GS_ROUTE_WINDOW_BITSETS || method == GS_ROUTE_WINDOW_CURSOR ||
           method == GS_ROUTE_WINDOW_COUNTING_TREE;
}

static inline const gs_block_axis *gs_last_axis(const gs_window_plan *plan) {
    assert(plan->ndim > 0 && plan->ndim <= GS_MAX_DIMS + 1);
    return &plan->axes[plan->ndim - 1];
}

// For bitsets: the cells in a row of a whole tile.
static inline size_t gs_tile_width(const gs_window_plan *plan) {
    return plan->bitsets.tile_outputs + gs_last_axis(plan)->window.size - 1;
}

// The parts of planning that have files of their own ----------------------------------------------

// Puts the axes in the order that suits the plan's method, and gives the blocks their shape.
void gs_shape_blocks(gs_window_plan *plan);

// How many windows a method that keeps one in each lane has in a vector.
size_t gs_window_lanes(const gs_window_plan *plan, gs_route method);

// For blocks that have their shape: lists the lines, the runs and, for bitsets, the rectangles.
gs_status gs_list_window_cells(gs_window_plan *plan, const uint8_t *footprint);
