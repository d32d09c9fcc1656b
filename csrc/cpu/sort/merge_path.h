// The merge path through many sorted runs at once. Among equal keys, any may be taken first.
#pragma once

#include "cpu/run.h"
#include "cpu/thresholds.h"

typedef struct gs_runs {
    size_t key_size;
    size_t count;
    gs_run runs[GS_MAX_RUNS];
} gs_runs;

size_t gs_runs_length(const gs_runs *runs);

// Narrows the runs to the keys that their merge would put at positions `begin` to `end`.
void gs_runs_cut(gs_runs *runs, size_t begin, size_t end);

// Moves some of the smallest keys, at least one and at most `limit`, to `slice`, in which no run is
// empty. Far cheaper than a cut. `limit` is at least GS_MAX_RUNS.
void gs_runs_take_slice(gs_runs *runs, size_t limit, gs_runs *slice);
