// "ranks": SciPy's rank of each element within its row.
//
// Input       The values.
// Output      float64, in their shape.
// Parameters  The fields of gs_ranks, in order.
// Report      Not zero if any rank is NaN.
#pragma once

#include "ops/operation.h"

// What the elements of a tie receive.
typedef enum gs_rank_method {
    GS_AVERAGE_RANK,
    GS_MIN_RANK,
    GS_MAX_RANK,
    GS_DENSE_RANK,
    GS_ORDINAL_RANK,
} gs_rank_method;

typedef struct gs_ranks {
    gs_rank_method method;
    bool skips_nan; // NaN and NaT alone have no rank. Otherwise nothing in their row has one.
    bool descending;
} gs_ranks;

static inline gs_ranks gs_ranks_of(const gs_call *call) {
    const gs_parameter *given = call->parameters;
    return (gs_ranks){(gs_rank_method)given[0].integer, given[1].integer, given[2].integer};
}

gs_check_function gs_check_ranks;
gs_run_function gs_cpu_ranks, gs_resident_ranks;

// An element's rank starts as its position in the sorted row. It falls by `low` halves for each
// equal element before it, and rises by `high` halves for each after it. Dense ranks do not follow
// this rule: they count the runs of equal elements.
typedef struct gs_tie_weights {
    uint32_t low;
    uint32_t high;
} gs_tie_weights;

static inline gs_tie_weights gs_tie_weights_of(gs_rank_method method) {
    static const gs_tie_weights weights[GS_ORDINAL_RANK + 1] = {
        [GS_AVERAGE_RANK] = {1, 1}, [GS_MIN_RANK] = {2, 0}, [GS_MAX_RANK] = {0, 2}};
    return weights[method];
}
