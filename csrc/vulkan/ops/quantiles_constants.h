// The push constants of the kernels that find quantiles.
#ifndef GS_QUANTILES_CONSTANTS_H
#define GS_QUANTILES_CONSTANTS_H

#include "vulkan/ops/sorted_rows_constants.h"
#include "vulkan/select/select_constants.h"

GS_STRUCT(gs_quantiles_constants) {
    gs_sorted_rows sorted;
    gs_u64 table; // As shaders/ops/quantile_table.glsl describes it.
    gs_u64 result;
    gs_u32 count;
    gs_u32 unused;
};

GS_STRUCT(gs_quantile_search_constants) {
    gs_candidate_rows source;
    gs_key_target target;
    gs_u64 searches; // Only where workgroups share a row.
    gs_u64 table;
    gs_u64 result;
    gs_u64 last_present; // All later keys stand for NaN or NaT.
    gs_u32 rows;
    gs_u32 quantiles;
};

#endif
