// One pass over the runs of equal elements in a sorted row. Zeros are equal, and so are NaNs.
#pragma once

#include "cpu/rows/matrix.h"

enum {
    GS_RUN_BATCH = 1024 / GS_SHRINK
};

// The positions from `begin` to `end`, and the `count` runs that they belong to.
typedef struct gs_run_batch {
    size_t begin;
    size_t end;
    size_t count;
    size_t first_number; // Of the first run within the row, if runs are numbered.
    // Run i reaches from bounds[i] to bounds[i + 1]. The outer two may lie outside the batch.
    size_t bounds[GS_RUN_BATCH + 2];
    uint16_t run_of[GS_RUN_BATCH]; // For each position.
} gs_run_batch;

typedef void gs_run_visitor(const void *context, const gs_run_batch *runs);

// Visits the batches in any order, on the team's threads. If it `numbers` the runs, it returns how
// many there are. With several threads, that takes a first pass to count the runs of each part.
size_t gs_visit_runs(gs_matrix row, bool numbers, gs_run_visitor *visit, const void *context,
                     const gs_team *team);

// Folding gives equal elements the same bits: all zeros become 0, and all NaNs become all ones.
typedef struct gs_folding {
    uint64_t magnitude; // The mask of all bits but the sign.
    uint64_t infinity;
} gs_folding;

gs_folding gs_folding_for(gs_dtype dtype);

static inline uint64_t gs_folded(uint64_t bits, gs_folding folding) {
    const uint64_t magnitude = bits & folding.magnitude;
    return (bits & (0 - (uint64_t)(magnitude != 0))) |
           (0 - (uint64_t)(magnitude > folding.infinity));
}
