// The CPU backend. Its operands are never empty.
#pragma once

#include "common/region.h"
#include "common/rows.h"
#include "common/status.h"

gs_status gs_cpu_sort(const gs_rows *rows);

// Finishes the sort of one row whose pieces were sorted elsewhere, in the row's order.
// Piece i covers input elements from i * `piece_length`. `values` holds the sorted pieces back to
// back, in the host's byte order. `indices`, given when the row has an indices output, holds each
// value's position within its own piece. Both are `row->length` long and may be overwritten.
// The input is not read.
gs_status gs_cpu_join(const gs_rows *row, size_t piece_length, void *values, uint32_t *indices);

// `value` holds one element's bytes as they are to be stored.
gs_status gs_cpu_fill(const gs_region *target, const void *value, gs_cancel *cancel);

// The instruction set in use: "avx512", "avx2", "neon" or "scalar". By default the best available.
const char *gs_cpu_isa(void);

// Fails for a set that is unknown or that this processor lacks.
gs_status gs_cpu_set_isa(const char *name);

// Frees the scratch memory kept between calls.
void gs_cpu_release_memory(void);
