// What the push constants of all kernels are made of. Each family of kernels declares its own in a
// NAME_constants.h. These headers are both C and GLSL, so that the two sides cannot disagree, and
// they have include guards because GLSL lacks "#pragma once".
//
// A kernel has 120 bytes of constants. No struct may have padding, because recorded commands are
// compared by their bytes; an `unused` field fills any gap.
//
// Kernels see an array as (outer, length, inner), with its rows along the middle axis.
#ifndef GS_CONSTANTS_H
#define GS_CONSTANTS_H

#ifdef VULKAN
#define GS_STRUCT(name) struct name
#define gs_u32 uint
#define gs_u64 uvec2
#else
#include <stdint.h>
#define GS_STRUCT(name)                                                                            \
    typedef struct name name;                                                                      \
    struct name
typedef uint32_t gs_u32;
typedef uint64_t gs_u64;
#endif

#define GS_SPAN_SIZE 8 // Bytes. A span is a stretch of an array: its start, then its length.

// The flags of a gs_target.
#define GS_FLOAT_KEYS 1
#define GS_WRITES_KEYS 2
#define GS_WRITES_INDICES 4
#define GS_DECODES 8 // The keys are written as elements again.
#define GS_WIDE_INDICES 16
#define GS_ENCODES 32 // The source holds elements, not keys.

// Keys and their indices lie in separate arrays.
GS_STRUCT(gs_planes) {
    gs_u64 keys;
    gs_u64 indices;
};

// Where a kernel writes its items, and in what form.
GS_STRUCT(gs_target) {
    gs_planes planes;
    gs_u64 flip; // These two are gs_key_map's.
    gs_u64 bias;
    gs_u64 original; // The sort's input, for the zeros and NaNs whose keys are shared.
    gs_u32 original_length;
    gs_u32 original_inner;
    gs_u32 inner;
    gs_u32 flags;
};

// The part of a gs_target that shaders/lib/keys.glsl reads.
GS_STRUCT(gs_key_target) {
    gs_u64 flip;
    gs_u64 bias;
    gs_u32 flags;
    gs_u32 unused;
};

#define GS_FILL_BLOCK 16 // Bytes that fill.comp stores at once.

GS_STRUCT(gs_fill_constants) {
    gs_u64 target;
    gs_u64 pattern;
    gs_u32 blocks;
    gs_u32 unused;
};

#endif
