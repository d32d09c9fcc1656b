// The push constants of the kernels that only move elements: gather.comp and view.comp.
#ifndef GS_COPY_CONSTANTS_H
#define GS_COPY_CONSTANTS_H

#include "vulkan/plan/constants.h"

GS_STRUCT(gs_gather_constants) {
    gs_u64 source;
    gs_u64 indices;
    gs_u64 target;
    gs_u32 index_size;
    gs_u32 count;
    gs_u32 row_length;
    gs_u32 inner;
};

#define GS_VIEW_DIMS 11

GS_STRUCT(gs_view_constants) {
    gs_u64 source;
    gs_u64 target;
    gs_u32 start;
    gs_u32 count;
    gs_u32 ndim;
    gs_u32 unused;
    gs_u32 shape[GS_VIEW_DIMS];
    gs_u32 strides[GS_VIEW_DIMS];
};

#endif
