// The push constants of the kernels that find quantiles.
#ifndef GS_QUANTILES_CONSTANTS_H
#define GS_QUANTILES_CONSTANTS_H

#include "vulkan/ops/sorted_rows_constants.h"

GS_STRUCT(gs_quantiles_constants) {
    gs_sorted_rows sorted;
    gs_u64 table; // As shaders/ops/quantile_table.glsl describes it.
    gs_u64 result;
    gs_u32 count;
    gs_u32 unused;
};

#define GS_DIGIT_BITS 11
#define GS_SEARCH_SIZE (32 + (8 << GS_DIGIT_BITS))
#define GS_SEARCH_STRETCH 16384 // Keys for each workgroup.

GS_STRUCT(gs_search_constants) {
    gs_u64 source;
    gs_u64 searches; // As shaders/select/radix.glsl describes them.
    gs_u64 table;
    gs_u64 result;
    gs_u64 last_present; // All later keys stand for NaN or NaT.
    gs_key_target target;
    gs_u32 rows;
    gs_u32 row_length;
    gs_u32 quantiles;
    gs_u32 known_bits;
};

#endif
