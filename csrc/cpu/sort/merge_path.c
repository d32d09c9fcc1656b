#include "cpu/sort/merge_path.h"

#include "system/arithmetic.h"

#include <stdbool.h>

size_t gs_runs_length(const gs_runs *runs) {
    size_t length = 0;
    for (size_t i = 0; i < runs->count; i++) {
        length += runs->runs[i].length;
    }
    return length;
}

// Removes from the front of each run as many keys as the matching run of `starts` has.
static void drop(gs_runs *runs, const gs_runs *starts) {
    for (size_t i = 0; i < runs->count; i++) {
        runs->runs[i].keys += starts->runs[i].length * runs->key_size;
        runs->runs[i].length -= starts->runs[i].length;
    }
}

// Shortens each run to its keys that do not exceed `bound`.
// The binary searches go in step and without branches, so that their cache misses overlap.
static void keep_up_to(gs_runs *runs, int64_t bound) {
    size_t longest = 0;
    size_t counts[GS_MAX_RUNS];
    for (size_t i = 0; i < runs->count; i++) {
        longest |= runs->runs[i].length;
        counts[i] = 0;
    }
    for (size_t step = ((size_t)1 << gs_bit_width(longest)) / 2; step; step /= 2) {
        for (size_t i = 0; i < runs->count; i++) {
            const gs_run run = runs->runs[i];
            if (run.length != 0) {
                const size_t probe = gs_min(counts[i] + step, run.length);
                const bool within = gs_key_at(run.keys, runs->key_size, probe - 1) <= bound;
                counts[i] += (probe - counts[i]) * within;
            }
        }
    }
    for (size_t i = 0; i < runs->count; i++) {
        runs->runs[i].length = counts[i];
    }
}

// Returns the first `rank` keys of the merge, run by run, by bisecting the range of the keys.
static gs_runs first_keys(const gs_runs *runs, size_t rank) {
    gs_runs open = *runs;
    while (rank != 0) {
        const gs_range range = gs_range_of_runs(open.runs, open.count, open.key_size);
        if (range.low == range.high) {
            break;
        }
        const int64_t middle =
            range.low + (int64_t)(((uint64_t)range.high - (uint64_t)range.low) / 2);
        gs_runs lower = open;
        keep_up_to(&lower, middle);
        const size_t count = gs_runs_length(&lower);
        if (count > rank) {
            open = lower;
        } else {
            drop(&open, &lower);
            rank -= count;
        }
    }
    gs_runs first = *runs;
    for (size_t i = 0; i < runs->count; i++) {
        // If keys are still missing, all those left open are equal, so any of them will do.
        const size_t equal = gs_min(rank, open.runs[i].length);
        const size_t lower = (size_t)(open.runs[i].keys - runs->runs[i].keys) / runs->key_size;
        first.runs[i].length = lower + equal;
        rank -= equal;
    }
    return first;
}

void gs_runs_cut(gs_runs *runs, size_t begin, size_t end) {
    const gs_runs before = first_keys(runs, begin);
    drop(runs, &before);
    if (end - begin < gs_runs_length(runs)) {
        *runs = first_keys(runs, end - begin);
    }
}

// Returns a bound such that no run has a smaller key beyond its first `window`: the least of the
// windows' last keys. The windows' keys up to it are thus the next keys of the merge. With random
// keys, they are nearly all of each window.
static int64_t window_bound(const gs_runs *runs, size_t window) {
    int64_t bound = INT64_MAX;
    for (size_t i = 0; i < runs->count; i++) {
        const gs_run run = runs->runs[i];
        if (run.length > window && gs_key_at(run.keys, runs->key_size, window - 1) < bound) {
            bound = gs_key_at(run.keys, runs->key_size, window - 1);
        }
    }
    return bound;
}

static gs_runs slice_within(const gs_runs *runs, size_t window) {
    gs_runs slice = *runs;
    for (size_t i = 0; i < runs->count; i++) {
        slice.runs[i].length = gs_min(runs->runs[i].length, window);
    }
    keep_up_to(&slice, window_bound(runs, window));
    return slice;
}

void gs_runs_take_slice(gs_runs *runs, size_t limit, gs_runs *slice) {
    const size_t window = limit / runs->count;
    *slice = slice_within(runs, window);
    // Where the runs hardly overlap, few of them contribute and the slice is short. Wider windows
    // then fill it better.
    const size_t growth = limit / 2 / gs_max(gs_runs_length(slice), 1);
    if (growth >= 2) {
        const gs_runs wider = slice_within(runs, window * growth);
        if (gs_runs_length(&wider) <= limit) {
            *slice = wider;
        }
    }
    drop(runs, slice);

    slice->count = 0;
    for (size_t i = 0; i < runs->count; i++) {
        if (slice->runs[i].length != 0) {
            slice->runs[slice->count++] = slice->runs[i];
        }
    }
}
