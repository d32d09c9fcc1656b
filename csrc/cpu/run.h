// Signed keys of 4 or 8 bytes, for code that is not compiled for one width.
#pragma once

#include <stddef.h>
#include <stdint.h>

// Keys in rising order.
typedef struct gs_run {
    const char *keys;
    size_t length;
} gs_run;

// Both ends are included.
typedef struct gs_range {
    int64_t low;
    int64_t high;
} gs_range;

static inline gs_range gs_empty_range(void) {
    return (gs_range){INT64_MAX, INT64_MIN};
}

static inline gs_range gs_full_range(size_t key_size) {
    return key_size == 4 ? (gs_range){INT32_MIN, INT32_MAX} : (gs_range){INT64_MIN, INT64_MAX};
}

static inline gs_range gs_range_with(gs_range range, int64_t key) {
    return (gs_range){key < range.low ? key : range.low, key > range.high ? key : range.high};
}

static inline int64_t gs_key_at(const void *keys, size_t key_size, size_t position) {
    return key_size == 4 ? ((const int32_t *)keys)[position] : ((const int64_t *)keys)[position];
}

static inline gs_range gs_range_of_runs(const gs_run *runs, size_t count, size_t key_size) {
    gs_range range = gs_empty_range();
    for (size_t i = 0; i < count; i++) {
        if (runs[i].length != 0) {
            range = gs_range_with(range, gs_key_at(runs[i].keys, key_size, 0));
            range = gs_range_with(range, gs_key_at(runs[i].keys, key_size, runs[i].length - 1));
        }
    }
    return range;
}

// Counts the keys of a run that do not exceed `bound`.
static inline size_t gs_count_up_to(gs_run run, size_t key_size, int64_t bound) {
    size_t low = 0;
    size_t high = run.length;
    while (low < high) {
        const size_t middle = low + ((high - low) / 2);
        if (gs_key_at(run.keys, key_size, middle) <= bound) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}
