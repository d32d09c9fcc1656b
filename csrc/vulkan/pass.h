// The push constants of a sort's kernels, as shaders/pass.glsl declares them.
#pragma once

#include <stdint.h>

enum {
    GS_FLOAT_KEYS = 1,
    GS_WRITES_KEYS = 2,
    GS_WRITES_INDICES = 4,
    GS_DECODES = 8, // The keys are written as elements again.
    GS_WIDE_INDICES = 16,
};

// Each array has the shape (rows / inner, length, inner). Keys and indices lie in separate arrays.
typedef struct gs_pass {
    uint32_t first_group;
    uint32_t flags;
    uint64_t source_keys;
    uint64_t source_indices;
    uint64_t target_keys;
    uint64_t target_indices;
    uint64_t splits;   // The records of shaders/splits.glsl.
    uint64_t original; // The sort's input, for the zeros and NaNs whose keys are shared.
    uint64_t flip;     // These two are gs_key_map's.
    uint64_t bias;

    uint32_t rows;
    uint32_t source_length;
    uint32_t source_inner;
    uint32_t target_length;
    uint32_t target_inner;
    uint32_t original_length;
    uint32_t original_inner;

    uint32_t run;         // The length of the source's runs, of which a row's last may be short.
    uint32_t kept_run;    // Likewise the target's: less than was merged if only a top k is wanted.
    uint32_t ways;        // Runs per merge, or per row for the tile kernel.
    uint32_t tile_length; // Slots per row of a tile.
    uint32_t tile_width;  // Rows side by side in a tile.
    uint32_t tile_slabs;  // Steps along the outer axis in a tile.
    uint32_t shuffle_lanes; // Threads that merge by shuffles before shared memory takes over.
} gs_pass;

_Static_assert(sizeof(gs_pass) <= 128, "Vulkan guarantees only 128 bytes of push constants");
