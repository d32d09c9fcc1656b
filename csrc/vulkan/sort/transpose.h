// Transpositions make the rows of another axis contiguous, and put them back.
#pragma once

#include "vulkan/sort/merge_constants.h"
#include "vulkan/sort/planner.h"

// Describes a copy of `block` with its last two axes swapped. The caller fills in the addresses of
// `constants`. Only indices may widen on the way, from 4 bytes to 8.
gs_dispatch gs_transposing(const gs_gpu *gpu, gs_block block, size_t source_size,
                           size_t target_size, gs_transpose_constants *constants);

// Plans a transposition of the source's elements, which the copy then replaces as the source.
void gs_transpose_source(gs_planner *p);

// Plans the transposition of the source, which holds sorted rows, to the outputs.
void gs_transpose_results(const gs_planner *p);
