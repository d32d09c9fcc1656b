// One pass over the runs of equal elements in a sorted row. Zeros are equal, and so are NaNs.
#pragma once

#include "cpu/rows/matrix.h"

enum {
    GS_RUN_BATCH = 1024 / GS_SHRINK
};

// A batch of positions, and the runs that it touches.
typedef struct gs_run_batch {
    size_t begin;
    size_t end;
    size_t count;
    size_t first_number;             // In the row, if runs are numbered.
    size_t bounds[GS_RUN_BATCH + 2]; // The first and the last may lie outside the batch.
    uint16_t run_of[GS_RUN_BATCH];
} gs_run_batch;

typedef void gs_run_visitor(const void *context, const gs_run_batch *runs);

// Visits the batches in any order, on the team's threads. Numbering costs those another pass.
// If it `numbers` them, it returns how many runs there are.
size_t gs_visit_runs(gs_matrix row, bool numbers, gs_run_visitor *visit, const void *context,
                     const gs_team *team);

// Gives equal elements the same bits.
typedef struct gs_folding {
    uint64_t magnitude; // A mask.
    uint64_t infinity;
} gs_folding;

gs_folding gs_folding_for(gs_dtype dtype);

static inline uint64_t gs_folded(uint64_t bits, gs_folding folding) {
    const uint64_t magnitude = bits & folding.magnitude;
    return (bits & (0 - (uint64_t)(magnitude != 0))) |
           (0 - (uint64_t)(magnitude > folding.infinity));
}
