// A batch is to ragged rows what a block is to equal ones: some thousands of keys, in neighbouring
// short rows, that are read, sorted and written together.
#pragma once

#include "common/ragged.h"
#include "cpu/rows/team.h"

gs_scratch_sizes gs_batch_scratch(void);

// Sorts one batch from row `first`, which is short, and returns where it ended: at `end` at the
// latest. `whole` has all the elements as one row.
size_t gs_sort_batch(const gs_ragged *ragged, const gs_rows *whole, size_t first, size_t end,
                     const gs_team *self);
