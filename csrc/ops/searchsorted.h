// "searchsorted": where each query belongs in its sorted row.
//
// Inputs      Those of gs_search_input. All have the same number of axes, and rows run along the
//             call's axis. On every other axis, an input has the output's extent or is broadcast
//             from 1.
// Output      int64 positions, with the queries' length along the axis.
// Parameters  Two flags. With the first, a query goes after the keys that equal it. With the
//             second, positions count back from the end of the row.
//
// A row that is not sorted gives meaningless positions within its limits. So does a resident sorter
// with an index that is out of range. On the host, reading such an index fails the call.
#pragma once

#include "ops/operation.h"

typedef enum gs_search_input {
    GS_SEARCH_SORTED,  // Rows in rising order, as a sort leaves them.
    GS_SEARCH_QUERIES, // Of the same dtype, in either byte order.
    // Optional: integers in the shape of the sorted rows. The rows are then in any order, and these
    // indices sort them.
    GS_SEARCH_SORTER,
    // Optional: int64 in that shape, but with two along the axis. The keys before the first of
    // these positions count as less than any query, and those from the second on as greater.
    GS_SEARCH_LIMITS,
    GS_SEARCH_INPUTS,
} gs_search_input;

typedef enum gs_search_parameter {
    GS_SEARCH_RIGHT,
    GS_SEARCH_FROM_END,
} gs_search_parameter;

gs_check_function gs_check_searchsorted;
gs_run_function gs_cpu_searchsorted, gs_streamed_searchsorted, gs_resident_searchsorted;
