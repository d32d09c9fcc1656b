// Compiles every kernel over the vector operations defined so far, into the table named KERNELS.
#pragma once

#include "cpu/kernel/convert.h"
#include "cpu/kernel/groups.h"
#include "cpu/kernel/rows.h"
#include "cpu/kernel/select.h"
#include "cpu/kernel/slices.h"
#include "cpu/kernel/words.h"

const gs_kernels KERNELS = {
    .key_size = sizeof(key),
    .lanes = LANES,
    .max_height = MAX_HEIGHT,
    .encode = encode,
    .decode = decode,
    .transpose = transpose,
    .sort_rows = sort_rows,
    .sort_columns = sort_key_columns,
    .merge_slice = merge_slice,
    .describe_sample = describe_sample,
    .add_to_tally = add_to_tally,
    .join_tallies = join_tallies,
    .list_tally = list_tally,
    .is_sorted = is_sorted,
    .widen_range = widen_range,
    .pack = pack,
    .repack = repack,
    .unpack_indices = unpack_indices,
    .gather = gather,
    .find_tie = find_tie,
    .order_groups = order_groups,
    .find_bound = find_bound,
    .select = select_keys,
};
