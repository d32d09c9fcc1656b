// What the host tells the kernels of shaders/windows/. This file is both C and GLSL.
//
// The outputs are cut into boxes, called tiles. A tile's cells are all that the windows of its
// outputs cover. Cells, outputs and tiles are each numbered with axis 0 varying fastest, and a
// cell's number within its tile is its place. A window's corner is the place of its box's first
// cell, so every window consists of the same offsets from its corner.
#ifndef GS_WINDOW_CONSTANTS_H
#define GS_WINDOW_CONSTANTS_H

#include "vulkan/plan/constants.h"

// A tile that one workgroup holds has more than one cell along at most this many axes, which come
// first.
#define GS_WORKGROUP_AXES 3

// Divides numbers below 2^31 by multiplying (Granlund and Montgomery, 1994).
GS_STRUCT(gs_divisor) {
    gs_u32 value;
    gs_u32 multiplier;
    gs_u32 shift;
};

GS_STRUCT(gs_tiled_axis) {
    gs_divisor tiles;
    gs_divisor tile_cells;
    gs_divisor tile_outputs;
    gs_u32 source_length;
    gs_u32 first_output; // The source's element whose window gives the first output.
    gs_u32 outputs;
    gs_u32 before; // These two are gs_window_axis's.
    gs_u32 border;
    gs_u32 source_stride; // In elements, like the next.
    gs_u32 result_stride;
};

// The values of gs_window_table's `writes`.
#define GS_WRITES_ELEMENTS 0 // The element that the pick names, into the result.
#define GS_WRITES_PAIRS 1    // A gs_pair for each output of each tile, to be interpolated.
#define GS_WRITES_RANKS 2    // The rank of the window's own element, into the result.

// It is followed in memory by its axes, of which there are at least GS_WORKGROUP_AXES.
// Elements and keys are moved up to the top of 64 bits.
GS_STRUCT(gs_window_table) {
    gs_u64 constant;     // The element beyond a constant border.
    gs_u64 missing;      // The result of a window with too few cells that count.
    gs_u64 last_present; // All later keys stand for NaN or NaT.
    gs_divisor tile_outputs;
    gs_u32 tile_cells;
    gs_u32 axis_count;
    gs_u32 window_cells;
    gs_u32 least_count; // The fewest cells that count in a window with a result.
    gs_u32 run_count;
    gs_u32 span; // From a window's corner to just past its last cell.
    gs_u32 writes;

    gs_u32 own_offset; // From a window's corner to the element whose rank is wanted.
    gs_u32 low_weight; // These two are gs_tie_weights.
    gs_u32 high_weight;

    // For the method of bands.
    gs_divisor tile_slots; // More than the cells, and a multiple of 32.
    gs_u32 bands;
    gs_u32 band_words; // Of 32 ranks each.
    gs_u32 sections;   // Into which a tile's places are cut, to build its sets in parallel.
    gs_u32 section_words;
};

// Consecutive offsets that belong to the window.
GS_STRUCT(gs_offset_run) {
    gs_u32 begin;
    gs_u32 end;
};

// Which of a window's sorted cells give its result. There is a pick for each number of cells that
// count, from `least_count`, so that no shader needs float64 to find them.
GS_STRUCT(gs_pick) {
    gs_u32 low;
    gs_u32 high;   // The same, or the next.
    gs_u64 weight; // Of the high one: the bits of a float64.
};

#define GS_NO_OUTPUT 0xFFFFFFFFu

GS_STRUCT(gs_pair) {
    gs_u64 low; // The two elements that the pick names.
    gs_u64 high;
    gs_u32 count;    // Of the window's cells that count.
    gs_u32 position; // In the result, or GS_NO_OUTPUT for an output beyond the array's end.
};

// All the kernels share these. A dispatch serves a batch of consecutive tiles.
GS_STRUCT(gs_window_constants) {
    gs_key_target target;
    gs_u64 table;
    gs_u64 runs;
    gs_u64 picks;
    gs_u64 source;
    gs_u64 result;
    gs_u64 pairs;

    // For the method of bands, as shaders/windows/bands.glsl describes them.
    gs_u64 keys;
    gs_u64 sorted_places;
    gs_u64 sets;
    gs_u64 footprint_bits;

    gs_u32 first_tile;
    gs_u32 tiles;
    gs_u32 adds_earlier_sections;
    gs_u32 unused;
};

GS_STRUCT(gs_interpolate_constants) {
    gs_u64 formula;
    gs_u64 picks;
    gs_u64 pairs;
    gs_u64 result;
    gs_u32 pair_count;
    gs_u32 least_count;
    gs_u32 result_size;
    gs_u32 unused;
};

#endif
