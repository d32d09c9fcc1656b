// The compiled shaders.
#pragma once

#include <stddef.h>
#include <stdint.h>

// One for each shaders/*.comp.
typedef enum gs_shader {
    GS_TILE,
    GS_PARTITION,
    GS_MERGE,
    GS_RANK,
    GS_TRANSPOSE,
    GS_GATHER,
    GS_FILL,
} gs_shader;

// The baseline module comes first, then the fast one.
typedef struct gs_shader_code {
    const char *name;
    const uint32_t *words[2];
    size_t bytes[2];
} gs_shader_code;

extern const gs_shader_code gs_shaders[];
