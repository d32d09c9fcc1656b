// A sorted row, known by its distinct values and the number of copies of each.
#pragma once

#include "cpu/matrix.h"

typedef struct gs_census {
    size_t count;
    const char *values; // Sorted, back to back, in the host's byte order.
    const size_t *ends; // Where the copies of each end in the row.
} gs_census;

// Writes as much of the row as `target` holds. In place it cannot be cancelled, which would lose
// values.
void gs_write_census(const gs_rows *rows, gs_matrix target, gs_census census, const gs_team *team);
