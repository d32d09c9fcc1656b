// Compiles the kernels for windows into the table named KERNELS. A file of isa/ includes this after
// the header of its instruction set.
#pragma once

#include "cpu/windows/kernels.h"
#include "cpu/windows/thresholds.h"

SIMD_BEGIN

#include "cpu/windows/kernel/comparisons.h"
#include "cpu/windows/kernel/counting_tree.h"
#include "cpu/windows/kernel/cursor.h"
#include "cpu/windows/kernel/key_forms.h"
#include "cpu/windows/kernel/prefix_sort.h"
#include "cpu/windows/kernel/results.h"
#include "cpu/windows/kernel/states.h"
#if KEY_BITS == 32
#include "cpu/windows/kernel/bitsets.h"
#include "cpu/windows/kernel/counts.h"
#endif

const gs_window_kernels KERNELS = {
    .mark_cells = mark_cells,
    .select_in_lanes = select_in_lanes,
    .rank_by_comparisons = rank_by_comparisons,
    .make_prefixes = make_prefixes,
    .sort_by_prefixes = sort_by_prefixes,
    .invert_order = invert_order,
    .select_by_cursor = select_by_cursor,
    .rank_by_counting_tree = rank_by_counting_tree,
    .look_up = look_up,
    .interpolate = interpolate,
    .average_ranks = average_ranks,
    .blank = blank,
#if KEY_BITS == 32
    .count_cells = count_cells,
    .drop_low_counts = drop_low_counts,
    .look_up_ranks = look_up_ranks,
    .search_band = search_band,
#endif
};

SIMD_END
