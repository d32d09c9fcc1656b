// Every number that suits one device better than another. docs/internals/tuning.md describes each.
#pragma once

#include "vulkan/driver/stream.h"

enum {
    GS_TILE_SHAPES = 8,
    GS_WINDOW_TILE_SHAPES = 6,
    GS_MAX_WAYS = 16,
    GS_MAX_BUCKET_WAYS = 512, // As deep as the tree of shaders/sample/classify.glsl goes.
};

// A workgroup of `threads`, each holding `items`.
typedef struct gs_shape {
    uint32_t threads;
    uint32_t items;
} gs_shape;

static inline size_t gs_slots_of(gs_shape shape) {
    return (size_t)shape.threads * shape.items;
}

typedef struct gs_sort_tuning {
    gs_shape tiles[GS_TILE_SHAPES]; // The size classes, among which the plan chooses.
    gs_shape merge;
    uint32_t merge_ways;
    uint32_t rank_work; // A pass merges by counting while items times ways stays within this.

    // The sample sort takes rows from this length, in arrays from that size; longer rows need a
    // proportionally smaller array. A length of 0 means never, as do shapes that cannot run.
    uint32_t sampled_row;
    uint32_t sampled_work;
    gs_shape split;
    gs_shape finish;
} gs_sort_tuning;

// For top_k and the quantiles. With 64-bit keys, each shape has half as many items.
typedef struct gs_select_tuning {
    gs_shape row;    // The largest workgroup of top_k that holds a row in its registers.
    gs_shape stream; // For longer rows, which are read a tile at a time.
    gs_shape minima;
    uint32_t stretch;     // The least that a workgroup reads of a row that it shares with others.
    uint32_t busy_groups; // With so many searches, each has one workgroup however long its row.

    // Rows are searched, not sorted, for up to `quantiles`, if they have `quantile_row` for each.
    uint32_t quantiles;
    uint32_t quantile_row;
    // top_k sorts a row that fits a tile, unless the row and the array have these sizes.
    uint32_t top_k_row;
    uint32_t top_k_work;
    // It searches the whole of a row that fits a workgroup, unless they have these sizes.
    uint32_t cell_row;
    uint32_t cell_work;
    uint32_t least_cell; // Smaller cells are not worth a pass.
} gs_select_tuning;

// A shape that the device cannot run is passed over.
typedef struct gs_window_tuning {
    gs_shape network;       // Its items are the cells that each thread loads.
    uint32_t network_words; // The largest window for a network, in 32-bit words of keys.
    gs_shape tiles[GS_WINDOW_TILE_SHAPES]; // For bitsets. The cheapest for the window is chosen.
    uint32_t specialized_outputs; // The fewest for which a network or bitsets are compiled.
    uint32_t band_cost;           // Scales the estimate for the method of bands, in percent.
    uint32_t scratch_bytes;       // For one batch of tiles, unless a single tile needs more.
} gs_window_tuning;

typedef struct gs_tuning {
    gs_sort_tuning sorts[2][2]; // By whether keys are 64 bits wide, then by whether indexed.
    gs_window_tuning windows;
    gs_shape transpose;
    gs_shape fill;
    gs_select_tuning select;
    uint32_t search_work;  // Threads that a partition may use, beyond one for each slice.
    uint32_t bucket_ways;  // The most buckets into which one level splits a segment.
    uint32_t bucket_fill;  // The mean bucket's share of the finish's capacity, in percent.
    uint32_t oversampling; // Samples for each bucket.

    // The plan's cost model. Its unit is the work of taking one item through one level of merging.
    uint32_t cores;
    uint32_t dispatch_cost; // Per core.
    uint32_t memory_cost;   // Of reading and writing an item, in tenths.
    uint32_t strided_cost;  // Likewise, of an item's worth of memory wasted by a strided access.

    uint32_t fast_kernels;
    uint32_t lanes; // Or the nearest subgroup size that the device has.
    uint32_t map_memory;
    uint32_t transfer_queue;
    gs_pacing pacing;
    uint32_t slot_bytes;
    uint32_t batch_bytes;
} gs_tuning;

// Within the adapter's limits, but otherwise the same for every device.
gs_tuning gs_default_tuning(const gs_adapter *adapter);

// To and from the flat list of gpusort.h. A value outside the adapter's limits is an error.
void gs_tuning_to_list(const gs_tuning *tuning, uint32_t *values);
gs_status gs_tuning_from_list(gs_tuning *tuning, const gs_adapter *adapter, const uint32_t *values);
