// The sizes and costs by which windows are planned. None can change a result.
// benchmarks/windows.py crosses them.
#pragma once

#include "cpu/thresholds.h"

enum {
    // Choosing a method. Those that keep a window in each lane pay for every cell, so the more
    // lanes a vector has, the larger the windows on which they beat sorting.
    // Two of the largest groups that the kernel sorts. Large ones take minutes to compile under the
    // sanitizers, so the tests of the core leave them out.
    GS_MAX_NETWORK_CELLS = GS_SHRINK > 1 ? 16 : 64,
    GS_NETWORK_CELLS = 4,
    GS_NETWORK_CELLS_PER_DOUBLING = 12, // Of the lanes.
    GS_MAX_NETWORK_RUN = 6,         // A longer 1-D window is sooner kept sorted than sorted afresh,
    GS_MAX_NARROW_NETWORK_RUN = 32, // unless the network has twice the lanes.
    GS_SORTED_CELLS_PER_LANE = 14,
    GS_COMPARED_CELLS_PER_LANE = 14,
    GS_MIN_CELLS_AS_DOUBLES = 5, // Smaller windows do not repay the conversion.
    // The cursor's work on one run, counted in the cells that bitsets search in one lane.
    GS_CELLS_PER_CURSOR_RUN = 480,

    // The shapes of blocks, in cells
    GS_WINDOW_BLOCK = 1 << 14,        // With its results, this stays in the second-level cache.
    GS_MAX_BLOCK_OF_PLANES = 1 << 18, // A block grows to this in order to use whole cache lines,
    GS_BYTES_ACROSS_PLANES = 128,     // of which it wants this much.
    GS_MIN_WINDOW_TILE = 1 << 10,     // Sorting fewer cells at a time saves nothing.
    GS_MAX_ROOMY_TILE = 1 << 25,      // Larger tiles have only as many cells as they must.
    GS_WINDOWS_PER_SERIES_TILE = 3,   // The least length of a 1-D tile, before it is rounded up.
    GS_NETWORK_STRETCH = 4,           // Vectors of outputs that go through a network together.
    GS_LINE_COST = 64,                // Starting a line costs as much as reading this many cells.
    GS_WINDOWS_PER_LANE = 8,          // A series is cut into lanes if each gets this many.

    // The tiles of bitsets, in cells
    GS_CELLS_PER_OUTPUT = 4,        // A tile that has more grows,
    GS_MAX_SEARCHED_TILE = 1 << 12, // up to the size that is best searched whole.
    GS_MIN_BANDED_TILE = 1 << 15,   // A box that needs more gets at least this, and bands.
    GS_BAND_SQUARED_PER_CELL = 400, // Balances counting each band against searching one.

    // Sorting a tile by words of 32 bits, each a key's prefix above its cell's index
    GS_MAX_TILE_INDEX_BITS = 16,
    GS_MOVES_PER_CELL = 3, // If equal prefixes leave more disorder than this, the tile starts over.

    // How many runs the cursor moves between polls for Ctrl-C
    GS_CURSOR_STEPS_PER_POLL = 1 << 22,

    // Fewer threads work if their scratch would exceed both of these.
    GS_WINDOW_SCRATCH_PER_INPUT = 4,
    GS_FREE_WINDOW_SCRATCH = 32 << 20, // Bytes.
};
