// Argsorts of a long row that need no merging, because each element's place is easily known: the
// row is in order already, or it has few distinct keys.
#pragma once

#include "cpu/matrix.h"

// Writes the outputs and returns true, or returns false having written nothing to them. A row that
// suits neither way is mostly turned down after a few thousand keys. The team's store must hold
// four bytes for each element.
bool gs_place_directly(const gs_plan *plan, const gs_operands *row, const gs_team *team);
