// Turns masked or byte-swapped rows into plain ones. A masked element is replaced by one that sorts
// last: NaN or NaT, or the greatest integer. So after a sort, the elements that count come first.
#pragma once

#include "cpu/rows/matrix.h"

// What a row holds besides ordinary values.
typedef struct gs_row_census {
    size_t length;
    size_t masked;
    size_t nans; // NaN or NaT that is not masked.
} gs_row_census;

// The bits of an element that no other follows in this direction.
uint64_t gs_last_in_order(gs_dtype dtype, bool descending);

// Returns `values` itself if it has no mask and is in the host's byte order. Otherwise returns a
// copy at `target`, laid out as by gs_packed_like, with `filler` in the masked places. A null
// `mask.data` means no mask.
gs_matrix gs_replace_masked(gs_matrix values, gs_matrix mask, uint64_t filler, char *target);

// The same for an ascending order.
static inline gs_matrix gs_apply_mask(gs_matrix values, gs_matrix mask, char *target) {
    return gs_replace_masked(values, mask, gs_last_in_order(values.dtype, false), target);
}

// Adds each row's number of masked elements to its entry of `counts`.
void gs_count_masked(gs_matrix mask, size_t *counts);

// A matrix of the model's shape at `data`, with no gaps and in the host's byte order. Its rows lie
// across if the model's do, so that copying one to the other needs no transposition.
gs_matrix gs_packed_like(gs_matrix model, char *data);
