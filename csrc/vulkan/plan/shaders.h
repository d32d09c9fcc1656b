// The compiled shaders: one for each shaders/*.comp.
#pragma once

#include "vulkan/device.h"

extern const gs_shader gs_tile_shader, gs_partition_shader, gs_merge_shader,
    gs_merge_by_counting_shader, gs_transpose_shader, gs_gather_shader, gs_fill_shader,
    gs_spans_shader, gs_size_classes_shader, gs_segments_shader, gs_heads_shader;

// These have no baseline module.
extern const gs_shader gs_sample_shader, gs_splitters_shader, gs_split_shader,
    gs_bucket_spans_shader, gs_finish_shader, gs_collect_shader;

// The last dispatches'. Those for quantiles have no baseline either.
extern const gs_shader gs_view_shader, gs_tie_tree_shader, gs_ranks_shader;
extern const gs_shader gs_quantiles_shader, gs_radix_select_shader, gs_radix_count_shader,
    gs_radix_narrow_shader;

// For a kernel whose threads each serve `shape.items` of `count` things.
gs_dispatch gs_elementwise(const gs_gpu *gpu, const gs_shader *shader, gs_shape shape, size_t count,
                           size_t element_size, const void *constants, size_t constants_size);
