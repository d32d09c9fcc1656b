// The inner loops for windows, compiled once for each instruction set and key width. Like those of
// cpu/kernels.h, they never allocate, and may touch GS_SLACK bytes past the end of a buffer.
//
// Arrays "for each output" are dense, and hold a block's lines one after another.
#pragma once

#include "cpu/kernels.h"
#include "cpu/windows/plan.h"

// The state of a cell, as ops/windows.h defines it.
enum {
    GS_CELL_COUNTS = 0,
    GS_CELL_IS_ABSENT = 1,
    GS_CELL_IS_NAN = 2,
};

// Keys with a meaning of their own.
typedef struct gs_special_keys {
    // The dtype's greatest key, which replaces every cell that does not count. Those cells then
    // come last in a window, where no rank below its count reaches them.
    int64_t filler;
    int64_t last_number; // Greater keys are NaN or NaT.
    int64_t low_zero;    // Of a float: -0.0, which 0.0 follows. Other dtypes have 0.
    int64_t high_zero;
} gs_special_keys;

// Asks for one element of each window of a block.
typedef struct gs_selection {
    // For each output, its rank from 0. If this is null, all have `rank`. Valid ranks fill the
    // slack.
    const int32_t *ranks;
    size_t rank;
    char *keys;
    char *next_keys; // Optional: the element that follows, or any key if there is none.
} gs_selection;

// The same selection without its first `skipped` outputs.
static inline gs_selection gs_selection_from(const gs_selection *selection, size_t skipped,
                                             size_t key_size) {
    return (gs_selection){
        selection->ranks ? selection->ranks + skipped : NULL,
        selection->rank,
        selection->keys + (skipped * key_size),
        selection->next_keys ? selection->next_keys + (skipped * key_size) : NULL,
    };
}

// For each output: how many cells of its window are less than its own element, and how many are
// not greater. The counts are as wide as keys.
typedef struct gs_standings {
    char *less;
    char *not_greater;
} gs_standings;

// Part of a plane: the same columns of all its rows. A cell's index is row << column_bits | column.
typedef struct gs_window_tile {
    const char *keys;
    size_t pitch; // In keys, from row to row.
    size_t rows;
    size_t width;
    unsigned column_bits;
    // The tile in stable sorted order. A cell's place in that order is its position.
    uint32_t *indices;
    char *sorted;
} gs_window_tile;

// A search among some consecutive positions of a sorted tile.
typedef struct gs_band_search {
    size_t begin;
    size_t end;
    // These two point to the tile's first output. A rank counts from the band's start, and is
    // negative if the output's element is in another band.
    const int32_t *ranks;
    int32_t *positions;
    void *scratch; // Of gs_band_scratch_size().
} gs_band_search;

// The least and the greatest of a block's counts, apart from zeros.
typedef struct gs_count_range {
    size_t least;
    size_t most; // Zero if all are.
    bool has_zeros;
} gs_count_range;

// How far each output's quantile lies from the nearer of its two elements: gs_step_for() of its
// weight, or 0 if it falls on an element.
typedef struct gs_quantile_steps {
    const double *by_count;
    const int32_t *counts; // For each output. If this is null, all have the first step.
} gs_quantile_steps;

// What select_in_lanes chooses from, for each form of key; see kernel/key_forms.h.
typedef struct gs_lane_kernels {
    void (*select_by_network)(const gs_window_plan *plan, const void *keys,
                              const gs_selection *selections, size_t count);
    void (*select_by_sorted_lanes)(const gs_window_plan *plan, const void *keys,
                                   const gs_selection *selections, size_t count, void *scratch);
} gs_lane_kernels;

extern const gs_lane_kernels gs_avx512_windows_16, gs_avx2_windows_16, gs_neon_windows_16;
extern const gs_lane_kernels gs_avx2_windows_doubles;

typedef struct gs_window_kernels {
    // Returns the union of the cells' states. Unless that is 0, it has written them, and has put
    // the filler into the cells that do not count. `absent` is optional.
    unsigned (*mark_cells)(uint8_t *states, void *keys, const int32_t *absent, size_t count,
                           const gs_special_keys *special);

    // The methods that keep a window in each lane. `spare` has room for the keys, and `scratch` is
    // of gs_sorted_lanes_scratch_size().
    void (*select_in_lanes)(const gs_window_plan *plan, const void *keys,
                            const gs_selection *selections, size_t count, void *spare,
                            void *scratch);
    void (*rank_by_comparisons)(const gs_window_plan *plan, const void *keys, gs_standings found);

    // Sorting a tile. A key's prefix never falls as the key rises, and leaves `index_bits` clear.
    void (*make_prefixes)(int32_t *prefixes, const void *keys, size_t count, unsigned index_bits,
                          const gs_special_keys *special);
    // Sorts a tile, given the prefixes of its cells, or null if its keys have up to 16 bits. It
    // gives up, and returns false, if they tell too few of its keys apart. `spare` has 4 bytes for
    // each cell.
    bool (*sort_by_prefixes)(const gs_window_tile *tile, const int32_t *prefixes,
                             unsigned index_bits, void *spare);

    // Writes each cell's position, given the indices of a sorted tile of one row.
    void (*invert_order)(uint32_t *positions, const uint32_t *indices, size_t count);

    // These two serve a line, or the first `length` outputs of one, in a plane that was sorted as
    // one row. The `positions` and the outputs start with its first window's. `scratch` is of
    // gs_cursor_scratch_size().
    void (*select_by_cursor)(const gs_window_plan *plan, const gs_window_tile *tile,
                             const uint32_t *positions, const gs_selection *selection,
                             size_t length, void *scratch);
    void (*rank_by_counting_tree)(const gs_window_plan *plan, const gs_window_tile *tile,
                                  const uint32_t *positions, gs_standings found, void *scratch);
    // Fetches the keys at the positions that search_band found.
    void (*look_up)(const gs_window_plan *plan, const gs_window_tile *tile,
                    const int32_t *positions, void *keys);

    // From selected keys to results. These are written as keys of integers with the results' bits.
    void (*interpolate)(char *results, const gs_selection *selection, gs_quantile_steps steps,
                        size_t count, const gs_quantile_formula *formula, const gs_key_map *map);
    // For one line. `states` are those of its own elements. They are read only with `counts`.
    void (*average_ranks)(double *results, gs_standings found, const int32_t *counts,
                          const uint8_t *states, size_t length, gs_tie_weights weights);
    // Sets the results whose count is 0.
    void (*blank)(void *results, const int32_t *counts, size_t count, int64_t missing);

    // The rest do not touch keys, and are only in the table for keys of 4 bytes.

    // For each output, how many cells of its window are in `state`. `sums` is scratch for each cell
    // and for one run pitch more.
    void (*count_cells)(const gs_window_plan *plan, int32_t *counts, const uint8_t *states,
                        uint8_t state, uint32_t *sums);
    // Sets the counts below `least` to 0.
    gs_count_range (*drop_low_counts)(int32_t *counts, size_t count, size_t least);
    // For each output, the entry of `by_count` for its count.
    void (*look_up_ranks)(int32_t *ranks, const int32_t *by_count, const int32_t *counts,
                          size_t count);
    void (*search_band)(const gs_window_plan *plan, const gs_window_tile *tile,
                        const gs_band_search *search);
} gs_window_kernels;

// For the instruction set in use. `key_size` is 4 or 8.
const gs_window_kernels *gs_window_kernels_for(size_t key_size);

extern const gs_window_kernels gs_avx512_windows_32, gs_avx512_windows_64;
extern const gs_window_kernels gs_avx2_windows_32, gs_avx2_windows_64;
extern const gs_window_kernels gs_neon_windows_32, gs_neon_windows_64;
extern const gs_window_kernels gs_scalar_windows_32, gs_scalar_windows_64;

enum {
    GS_MAX_SELECTIONS = 4 // In one call of a kernel.
};

// The scratch that kernels need, in bytes and for any instruction set. Each kernel's file says what
// it holds.

static inline size_t gs_sorted_lanes_scratch_size(const gs_window_plan *plan, size_t selections) {
    const size_t windows = 2 * (plan->window_cells + 1) * GS_MAX_LANES;
    const size_t lines = (1 + (2 * selections)) * (plan->line_length + (2 * GS_MAX_LANES));
    return (windows + lines) * sizeof(int64_t);
}

static inline size_t gs_cursor_scratch_size(const gs_window_plan *plan) {
    const size_t ties = plan->method == GS_ROUTE_WINDOW_COUNTING_TREE ? plan->plane_cells : 0;
    return (ties * sizeof(uint32_t)) + (plan->plane_cells / 4) + 1024;
}

static inline size_t gs_band_scratch_size(const gs_window_plan *plan) {
    const gs_bitset_plan *bitsets = &plan->bitsets;
    const size_t rows = plan->plane_cells / gs_last_axis(plan)->cells;
    const size_t sets = (rows + 1) + (2 * (gs_tile_width(plan) + 1 + GS_MAX_LANES)) +
                        (bitsets->term_count * (plan->plane_lines + GS_MAX_LANES));
    return sets * gs_round_up(bitsets->band_size / 32, GS_MAX_LANES) * sizeof(uint32_t);
}
