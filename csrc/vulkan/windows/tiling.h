// Chooses the method that serves a window, and the shape of its tiles. This touches no device.
// docs/internals/gpu_windows.md explains the methods.
#pragma once

#include "vulkan/device.h"
#include "vulkan/windows/picks.h"

typedef enum gs_window_method {
    GS_BY_NETWORK,
    GS_BY_BITSETS,
    GS_BY_BANDS,
} gs_window_method;

typedef struct gs_window_tiling {
    gs_window_method method;
    gs_sliding_axes axes; // In the order that the kernels see them.
    size_t tile_outputs[GS_MAX_DIMS];
    size_t tile_cells[GS_MAX_DIMS];
    int run_axis; // As gs_list_runs takes it.
    size_t run_count;

    // Estimates, in instructions of one thread.
    double output_cost; // Of finding one result, once the tile is ready.
    double total_cost;

    // For the methods in which a workgroup holds a tile.
    gs_shape shape;
    int workgroup_axes; // The first ones, along which a tile may have several cells.
    size_t shared_words;

    // For the method of bands. gs_window_table describes them.
    size_t bands;
    size_t band_words;
    size_t sections;
    size_t section_words;
} gs_window_tiling;

// The sizes that follow from a tiling.
typedef struct gs_tile_sizes {
    size_t tiles;
    size_t outputs; // Of one tile, like the next two.
    size_t cells;
    size_t slots;
} gs_tile_sizes;

gs_tile_sizes gs_tile_sizes_of(const gs_window_tiling *tiling);

// The device memory that each tile of a batch needs. Zero if it needs none.
size_t gs_tile_scratch_bytes(const gs_window_tiling *tiling, const gs_window_problem *problem,
                             const gs_picks *picks);

// False if the window is beyond the device: no tile of it fits in memory, or it has so many runs
// that one thread's share of the work could outlast the watchdog.
bool gs_choose_window_tiling(gs_window_tiling *best, const gs_gpu *gpu,
                             const gs_window_problem *problem, const gs_picks *picks);
