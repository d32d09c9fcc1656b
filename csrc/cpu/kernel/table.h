// Compiles every kernel into the table named KERNELS. A file of isa/ includes this after the
// header of its instruction set.
#pragma once

#include "cpu/kernels.h"

SIMD_BEGIN

#include "cpu/kernel/convert.h"
#include "cpu/kernel/filter.h"
#include "cpu/kernel/position_lists.h"
#include "cpu/kernel/ragged.h"
#include "cpu/kernel/search_tree.h"
#include "cpu/kernel/sort_rows.h"
#include "cpu/kernel/stage.h"
#include "cpu/kernel/top_k.h"
#include "cpu/kernel/words.h"

const gs_cpu_kernels KERNELS = {
    .key_size = sizeof(key),
    .lanes = LANES,
    .max_height = MAX_HEIGHT,
    .encode = encode,
    .decode = decode,
    .transpose = transpose,
    .sort_rows = sort_rows,
    .sort_segments = sort_segments,
    .sort_columns = sort_key_columns,
    .merge_slice = merge_slice,
    .find_descent = find_descent,
    .find_ascent = find_ascent,
    .reverse = reverse_stably,
    .count_turns = count_turns,
    .count_distinct = count_distinct,
    .count_if_all_listed = count_if_all_listed,
    .count_frequent = count_frequent,
    .list_by_key = list_by_key,
    .widen_range = widen_range,
    .pack = pack,
    .repack = repack,
    .number = number,
    .unpack_indices = unpack_indices,
    .gather = gather,
    .find_tie = find_tie,
    .find_minima = find_minima,
    .find_candidates = find_candidates,
    .filter_range = filter_range,
    .count_above = count_above,
    .build_tree = build_tree,
    .search_tree = search_tree,
    .stage = stage,
};

SIMD_END
