// The work on one block of windows, which passes through these stages:
//
//     transfer.c     reads its cells as keys,
//     statistics.c   counts those that matter in each window, and so knows the ranks to ask for,
//     methods.c      selects the keys of those ranks, with tile_sort.c for large windows,
//     statistics.c   makes results of them,
//     transfer.c     and writes those.
#pragma once

#include "cpu/rows/matrix.h"
#include "cpu/windows/kernels.h"

// What all the blocks of a call share.
typedef struct gs_window_job {
    const gs_windows *windows;
    const gs_array *input;
    const gs_array *result;
    gs_window_plan plan;
    const gs_window_kernels *kernels;

    size_t key_size;
    gs_codec input_codec;
    gs_codec mask_codec;
    gs_codec result_codec; // For results that are computed: their keys are their bits.
    gs_special_keys special;
    int64_t constant_key;

    size_t result_count; // For each window: its quantiles, or 1.
    gs_quantile_formula formula;
    const gs_probability *probabilities;

    _Atomic gs_status failure;
} gs_window_job;

// A thread's scratch for one of the selections that a method makes together.
typedef struct gs_selection_buffers {
    double *step_by_count; // For each count that a window can have. The rest are for each output.
    int32_t *ranks;
    char *keys;
    char *next_keys;
} gs_selection_buffers;

// A thread's block, with its scratch. A buffer that the job does not need is null.
typedef struct gs_window_block {
    const gs_window_job *job;
    const gs_team *self;
    size_t origin[GS_MAX_DIMS + 1]; // Of its outputs.

    // For each cell
    char *keys;
    char *spare;
    uint8_t *states;
    uint32_t *sums;
    // For each output
    int32_t *counts;
    char *results;
    gs_selection_buffers selections[GS_MAX_SELECTIONS];
    // For each count that a window can have
    int32_t *rank_by_count;
    // For the methods
    int32_t *prefixes;
    uint32_t *tile_indices;
    char *tile_keys;
    uint32_t *tile_positions; // Of each cell, in the sorted tile.
    int32_t *positions;       // Likewise, of each output's element.
    int32_t *band_ranks;
    char *method_scratch;
} gs_window_block;

// transfer.c --------------------------------------------------------------------------------------

// Fills in the block's keys. Returns the union of its cells' states, as mark_cells does.
unsigned gs_read_cells(const gs_window_block *block);

// Writes the `number`th result of each window from `keys`, which it may spoil.
void gs_write_results(const gs_window_block *block, size_t number, const gs_codec *codec,
                      char *keys);

// statistics.c ------------------------------------------------------------------------------------

// Reads a block, and writes all its results.
gs_status gs_compute_block(const gs_window_block *block);

// methods.c ---------------------------------------------------------------------------------------

// Both run the plan's method. Bitsets spoil the block's states and the selection's ranks.
gs_status gs_select_in_windows(const gs_window_block *block, const gs_selection *selections,
                               size_t count);
gs_status gs_rank_in_windows(const gs_window_block *block, gs_standings found);

// tile_sort.c -------------------------------------------------------------------------------------

// A tile of `rows` rows, which starts at the block's cell `first`, and is not yet sorted.
gs_window_tile gs_window_tile_at(const gs_window_block *block, size_t first, size_t rows,
                                 size_t width, size_t pitch);

// Readies some rows for the sorting of their tiles, given the one that starts them.
void gs_prepare_tiles(const gs_window_block *block, const gs_window_tile *first);

// The tile starts at `column` of the rows that were last prepared.
gs_status gs_sort_window_tile(const gs_window_block *block, const gs_window_tile *tile,
                              size_t column);
