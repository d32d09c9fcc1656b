// The ragged rows of a request on the host.
#pragma once

#include "common/rows.h"

typedef struct gs_ragged {
    const gs_request *request;
    size_t rows;
    const ptrdiff_t *offsets;
    const ptrdiff_t *kept_offsets; // The same, if whole rows are kept.
} gs_ragged;

gs_ragged gs_ragged_of(const gs_request *request);

// The end of the most rows from `first` that weigh no more than `limit`, which may be none.
// A key weighs 1, and a row `row_weight` more.
size_t gs_rows_within(const gs_ragged *ragged, size_t first, size_t row_weight, size_t limit);

// Some rows together, as a request for one row. Its indices count from their start.
// The request points into the part, which therefore must not move.
typedef struct gs_part {
    gs_request request;
    ptrdiff_t length;
    ptrdiff_t kept;
} gs_part;

void gs_take_rows(gs_part *part, const gs_ragged *ragged, size_t first, size_t end);

// Makes a part's indices, if it has any, count from `start` elements before it.
void gs_add_to_indices(const gs_part *part, size_t start);
