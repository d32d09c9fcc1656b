// The CPU backend. Its operands are never empty.
#pragma once

#include "common/region.h"
#include "common/rows.h"
#include "common/status.h"

// Reorders the carried arrays too, while each sorted block is in cache.
gs_status gs_cpu_sort(const gs_rows *rows);

// The same on this thread alone, for a task that the pool runs as `worker`.
gs_status gs_cpu_sort_alone(const gs_rows *rows, unsigned worker);

// Finishes the sort of one row whose pieces were sorted elsewhere, in the row's order.
// Piece i covers input elements from i * `piece_length`. `values` holds the sorted pieces back to
// back, in the host's byte order. `indices`, given when the row has an indices output, holds each
// value's position within its own piece. Both are `row->length` long and may be overwritten.
// The input is not read.
gs_status gs_cpu_join(const gs_rows *row, size_t piece_length, void *values, uint32_t *indices);

// `value` holds one element's bytes as they are to be stored.
gs_status gs_cpu_fill(const gs_region *target, const void *value, gs_cancel *cancel);

// Puts each row of a carried array in the order that `indices` give. An index past the row reads
// its last element.
gs_status gs_cpu_gather(const gs_carried *carried, const gs_array *indices, int axis,
                        gs_cancel *cancel);

// Serves GS_PACK.
gs_status gs_cpu_pack(const gs_request *request, gs_cancel *cancel);
