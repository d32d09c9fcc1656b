// The push constants of the kernels in shaders/segments/.
#ifndef GS_SEGMENTS_CONSTANTS_H
#define GS_SEGMENTS_CONSTANTS_H

#include "vulkan/plan/constants.h"

#define GS_BAD_LENGTH 0xFFFFFFFFu // Of a span that bad offsets gave.
// Class 0 holds such spans. From 2 on, class c holds the lengths up to 2^c that no lower class
// does.
#define GS_SIZE_CLASSES 33

GS_STRUCT(gs_size_class) {
    gs_u32 count;
    gs_u32 longest;
    gs_u32 listed;
    gs_u32 most_kept; // By any of its rows, if only their first elements are wanted. Otherwise 0.
};

GS_STRUCT(gs_spans_constants) {
    gs_u64 offsets;
    gs_u64 spans;
    gs_u32 rows;
    gs_u32 total;
    gs_u32 is_signed;
    gs_u32 unused;
};

GS_STRUCT(gs_size_classes_constants) {
    gs_u64 spans;
    gs_u64 kept_offsets; // Of 8 bytes each, or null.
    gs_u64 classes;      // They start at zero.
    gs_u64 list;         // Null while counting.
    gs_u32 count;
    gs_u32 unused;
};

GS_STRUCT(gs_segments_constants) {
    gs_planes source;
    gs_u64 segments; // A span for each, or null if they are equal rows.
    gs_target target;
    gs_u32 count;
    gs_u32 longest; // Of a longer span, only so many items take part.
    gs_u32 run;
    gs_u32 runs_per_segment;
    gs_u32 teams; // In a workgroup. One, if a segment has several runs.
    gs_u32 team_size;
    gs_u32 shuffle_lanes;
    gs_u32 unused;
};

GS_STRUCT(gs_heads_constants) {
    gs_u64 source;
    gs_u64 target;
    gs_u64 spans;
    gs_u64 kept_offsets; // Of 8 bytes each.
    gs_u32 rows;
    gs_u32 count;
};

#endif
