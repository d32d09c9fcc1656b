// Writes what the window kernels read from memory, as one block to upload.
#pragma once

#include "vulkan/windows/tiling.h"

// The block starts with the gs_window_table and its axes. The other parts are at these offsets.
typedef struct gs_window_tables {
    char *data; // The caller frees it.
    size_t size;
    size_t runs;
    size_t picks;
    size_t formula;
    size_t footprint_bits; // Zero if the kernels need none.
} gs_window_tables;

// The problem's arrays are resident.
gs_status gs_write_window_tables(gs_window_tables *tables, const gs_window_problem *problem,
                                 const gs_picks *picks, const gs_window_tiling *tiling);
