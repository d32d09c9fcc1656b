#include "cpu/runs.h"

#include "common/arithmetic.h"
#include "cpu/plan.h"

static void advance(gs_run *run, size_t count, size_t key_size) {
    run->keys += count * key_size;
    run->length -= count;
}

// Shortens each run to its keys that do not exceed `bound`, and returns how many those are.
// The binary searches go in step and without branches, so that their cache misses overlap.
static size_t keep_up_to(gs_runs *runs, int64_t bound) {
    size_t longest = 0;
    size_t counts[GS_MAX_RUNS];
    for (size_t i = 0; i < runs->count; i++) {
        longest |= runs->runs[i].length;
        counts[i] = 0;
    }
    for (size_t step = longest ? (size_t)1 << (63 - __builtin_clzll(longest)) : 0; step;
         step /= 2) {
        for (size_t i = 0; i < runs->count; i++) {
            const gs_run run = runs->runs[i];
            if (run.length != 0) {
                const size_t probe = gs_min(counts[i] + step, run.length);
                const bool within = gs_key_at(run.keys, runs->key_size, probe - 1) <= bound;
                counts[i] += (probe - counts[i]) * within;
            }
        }
    }
    size_t total = 0;
    for (size_t i = 0; i < runs->count; i++) {
        runs->runs[i].length = counts[i];
        total += counts[i];
    }
    return total;
}

// Finds where each run crosses the diagonal `rank`, by bisecting the range of the keys.
static void find_splits(const gs_runs *runs, size_t rank, const char **splits) {
    gs_runs open = *runs;
    int64_t low = runs->key_size == 4 ? INT32_MIN : INT64_MIN;
    int64_t high = runs->key_size == 4 ? INT32_MAX : INT64_MAX;
    while (rank != 0 && low < high) {
        const int64_t middle = low + (int64_t)(((uint64_t)high - (uint64_t)low) / 2);
        gs_runs lower = open;
        const size_t count = keep_up_to(&lower, middle);
        if (count > rank) {
            open = lower;
            high = middle;
        } else {
            for (size_t i = 0; i < open.count; i++) {
                advance(&open.runs[i], lower.runs[i].length, open.key_size);
            }
            rank -= count;
            low = middle + 1;
        }
    }
    // Whatever is still owed is owed from equal keys.
    for (size_t i = 0; i < open.count; i++) {
        const size_t taken = gs_min(rank, open.runs[i].length);
        splits[i] = open.runs[i].keys + (taken * open.key_size);
        rank -= taken;
    }
}

void gs_runs_cut(gs_runs *runs, size_t begin, size_t end) {
    const char *splits[GS_MAX_RUNS];
    find_splits(runs, begin, splits);
    for (size_t i = 0; i < runs->count; i++) {
        gs_run *run = &runs->runs[i];
        advance(run, (size_t)(splits[i] - run->keys) / runs->key_size, runs->key_size);
    }
    find_splits(runs, end - begin, splits);
    for (size_t i = 0; i < runs->count; i++) {
        runs->runs[i].length = (size_t)(splits[i] - runs->runs[i].keys) / runs->key_size;
    }
}

// Each run offers an equal window. No key beyond a window is smaller than the window's last, so
// all keys up to the least of those can go. With random keys that nearly fills the slice.
static int64_t slice_bound(const gs_runs *runs, size_t window) {
    int64_t least = INT64_MAX;
    int64_t bound = INT64_MAX;
    bool is_common = false;
    for (size_t i = 0; i < runs->count; i++) {
        const gs_run run = runs->runs[i];
        if (run.length != 0 && gs_key_at(run.keys, runs->key_size, 0) < least) {
            least = gs_key_at(run.keys, runs->key_size, 0);
        }
        if (run.length > window && gs_key_at(run.keys, runs->key_size, window - 1) < bound) {
            bound = gs_key_at(run.keys, runs->key_size, window - 1);
            is_common = gs_key_at(run.keys, runs->key_size, window - 1 - (window / 16)) == bound;
        }
    }
    // A common key is left to slices of its own, which need no merging.
    return is_common && least < bound ? bound - 1 : bound;
}

void gs_runs_take_slice(gs_runs *runs, size_t limit, gs_runs *slice) {
    const size_t window = limit / runs->count;
    *slice = *runs;
    for (size_t i = 0; i < runs->count; i++) {
        slice->runs[i].length = gs_min(runs->runs[i].length, window);
    }
    keep_up_to(slice, slice_bound(runs, window));

    slice->count = 0;
    for (size_t i = 0; i < runs->count; i++) {
        advance(&runs->runs[i], slice->runs[i].length, runs->key_size);
        if (slice->runs[i].length != 0) {
            slice->runs[slice->count++] = slice->runs[i];
        }
    }
}

bool gs_runs_are_in_order(const gs_runs *runs) {
    for (size_t i = 1; i < runs->count; i++) {
        const gs_run before = runs->runs[i - 1];
        if (gs_key_at(before.keys, runs->key_size, before.length - 1) >
            gs_key_at(runs->runs[i].keys, runs->key_size, 0)) {
            return false;
        }
    }
    return true;
}
