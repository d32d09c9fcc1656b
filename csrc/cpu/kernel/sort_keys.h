// Defines sort_keys, sort_key_columns and merge_key_runs. They order keys as integers, unless the
// instruction set is faster with doubles.
#pragma once

#ifdef DOUBLE_KERNELS
#include "cpu/kernel/doubles.h"
#else
#include "cpu/kernel/merge_sort.h"

static void sort_keys(key *keys, key *spare, size_t length, gs_lookahead *ahead) {
    merge_sort(keys, spare, keys, length, ahead);
}

#define sort_key_columns sort_columns
#define merge_key_runs merge_runs
#endif
