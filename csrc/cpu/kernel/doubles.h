// Sorts 64-bit keys as doubles, where they fit; see double_keys.h.
#pragma once

#include "cpu/kernel/double_keys.h"
#include "cpu/kernel/merge_sort.h"

// Less work than this does not repay the conversions.
enum {
    MIN_DOUBLE_HEIGHT = FIRST_RUN + 1,
    MIN_DOUBLE_RUNS = 3,
};

// Moves the keys that are too far above `low` to fit to the end, and returns how many do fit.
// Usually nearly all do.
static size_t set_aside_misfits(key *keys, size_t length, key low) {
    const key bound = (key)((key_bits)low + (2 * positive_normals) - 1);
    size_t i = 0;
    while (i < length) {
        if (i + LANES <= length && !vec_greater(vec_load(keys + i), vec_broadcast(bound))) {
            i += LANES;
        } else if (keys[i] > bound) {
            const key misfit = keys[i];
            keys[i] = keys[--length];
            keys[length] = misfit;
        } else {
            i++;
        }
    }
    return length;
}

static void sort_keys(key *keys, key *spare, size_t length, gs_lookahead *ahead) {
    const gs_range range = rough_range(keys, length);
    const size_t fitting =
        fits_doubles(range) ? length : set_aside_misfits(keys, length, range.low);
    to_doubles(keys, keys, fitting, range.low);
    DOUBLE_KERNELS.merge_sort(keys, spare, keys, fitting, ahead);
    from_doubles(keys, fitting, range.low);
    if (fitting < length) {
        sort_keys(keys + fitting, spare, length - fitting, ahead);
    }
}

static void sort_key_columns(void *keys, size_t height, size_t width, gs_lookahead *ahead) {
    if (height >= MIN_DOUBLE_HEIGHT) {
        const gs_range range = rough_range(keys, height * width);
        if (fits_doubles(range)) {
            to_doubles(keys, keys, height * width, range.low);
            DOUBLE_KERNELS.sort_columns(keys, height, width, ahead);
            from_doubles(keys, height * width, range.low);
            return;
        }
    }
    sort_columns(keys, height, width, ahead);
}

// Other threads read the runs, so each is converted as a copy. Returns the length of the merge.
static size_t merge_as_doubles(key *target, key *spare, const gs_run *runs, size_t count, key low,
                               gs_lookahead *ahead) {
    if (count == 1) {
        to_doubles(target, (const key *)runs->keys, runs->length, low);
        return runs->length;
    }
    const size_t half = count / 2;
    const size_t a = merge_as_doubles(spare, target, runs, half, low, ahead);
    const size_t b = merge_as_doubles(spare + a, target + a, runs + half, count - half, low, ahead);
    DOUBLE_KERNELS.merge(target, spare, a, spare + a, b, ahead);
    return a + b;
}

static gs_run merge_key_runs(void *target, void *spare, const gs_run *runs, size_t count,
                             gs_lookahead *ahead) {
    const gs_range range = gs_range_of_runs(runs, count, sizeof(key));
    if (count < MIN_DOUBLE_RUNS || !fits_doubles(range)) {
        return merge_runs(target, spare, runs, count, ahead);
    }
    const size_t length = merge_as_doubles(target, spare, runs, count, range.low, ahead);
    from_doubles(target, length, range.low);
    return (gs_run){target, length};
}
