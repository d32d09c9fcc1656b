// How an operation's kernel is told where the sorted rows are. shaders/ops/sorted_rows.glsl reads
// it.
#ifndef GS_SORTED_ROWS_CONSTANTS_H
#define GS_SORTED_ROWS_CONSTANTS_H

#include "vulkan/plan/constants.h"

GS_STRUCT(gs_sorted_rows) {
    gs_u64 values;
    gs_u64 offsets; // Null if the rows are equal.
    gs_u32 element_size;
    gs_u32 offset_size;
    gs_u32 rows;
    gs_u32 row_length; // Of all the ragged rows together.
    gs_u32 inner;
    gs_u32 unused;
};

#endif
