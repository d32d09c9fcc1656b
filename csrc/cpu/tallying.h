// Sorts the values of a long row by counting them, if the row has up to some thousands of distinct
// ones. Each thread keeps one table for all that it reads.
#pragma once

#include "cpu/matrix.h"

// Needs a plan of keys, buffers of GS_CHUNK keys, and a store for as many as the row has. Writes
// the values and returns true, or returns false having written nothing to them. A row that does not
// suit is mostly turned down on a small sample.
bool gs_sort_by_tallying(const gs_plan *plan, const gs_operands *row, const gs_team *team);
