// The compiled shaders: one for each shaders/*.comp.
#pragma once

#include "vulkan/driver/pipelines.h"

extern const gs_shader gs_tile_shader, gs_partition_shader, gs_merge_shader, gs_rank_shader,
    gs_transpose_shader, gs_gather_shader, gs_fill_shader;
