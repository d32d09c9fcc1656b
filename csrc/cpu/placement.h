// Sorts of one row that need no merging, because each element's place is easily known: the row
// is in order already, or its indices are wanted and it has few distinct keys.
#pragma once

#include "cpu/matrix.h"

// What the team's store must hold: a little over a byte for each element, or none if the rows are
// never placed.
size_t gs_placement_store_size(const gs_plan *plan);

// Writes the outputs and returns true, or returns false having written nothing to them. A row that
// suits neither way is mostly turned down on a small sample.
bool gs_place_directly(const gs_plan *plan, const gs_operands *row, const gs_team *team);
