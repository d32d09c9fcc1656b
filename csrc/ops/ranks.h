// What the methods of ranking make of ties.
#pragma once

#include "gpusort.h"

// The halves by which a rank falls for each equal element before it in sorted order, and rises for
// each after it. Dense ranks count runs instead.
typedef struct gs_tie_weights {
    uint32_t low;
    uint32_t high;
} gs_tie_weights;

static inline gs_tie_weights gs_tie_weights_of(gs_rank_method method) {
    static const gs_tie_weights weights[GS_ORDINAL_RANK + 1] = {
        [GS_AVERAGE_RANK] = {1, 1}, [GS_MIN_RANK] = {2, 0}, [GS_MAX_RANK] = {0, 2}};
    return weights[method];
}
