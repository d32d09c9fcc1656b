// Merges many runs. While each key has several copies in the average run, counting them costs less
// than taking them through the levels of a merge.
#pragma once

#include "cpu/kernel/tally.h"

enum {
    COUNTED_STEP = GS_SLACK / sizeof(key),
    // A visit to a run takes as long as this many keys through one level of a merge.
    VISIT_COST = 64 / sizeof(key),
    FREE_ROUNDS = 3, // For rare keys that come before frequent ones.
};

// How many keys at the start of a run, which is not empty, equal `value`.
static inline size_t leading_copies(const key *keys, size_t length, key value) {
    if (keys[length - 1] == value) {
        return length;
    }
    for (size_t copies = 0;; copies += COUNTED_STEP) {
        uint64_t equal = 0;
        UNROLLED
        for (size_t i = 0; i < COUNTED_STEP; i += LANES) {
            equal |= (uint64_t)vec_equal(vec_load(keys + copies + i), vec_broadcast(value)) << i;
        }
        if (equal != gs_index_mask(COUNTED_STEP)) {
            return copies + (size_t)__builtin_ctzll(~equal);
        }
    }
}

// Takes every copy of `*least` from the runs, drops the runs that this empties, and finds the next
// least key. Returns the number of copies.
static size_t take_least(gs_run *runs, size_t *count, key *least, gs_lookahead *ahead) {
    const key value = *least;
    key next = KEY_MAX;
    size_t total = 0;
    size_t kept = 0;
    for (const gs_run *run = runs; run < runs + *count; run++) {
        const key *keys = (const key *)run->keys;
        const size_t copies = leading_copies(keys, run->length, value);
        total += copies;
        if (copies < run->length) {
            next = keys[copies] < next ? keys[copies] : next;
            runs[kept++] = (gs_run){(const char *)(keys + copies), run->length - copies};
        }
        gs_look_ahead(ahead);
    }
    *count = kept;
    *least = next;
    return total;
}

static gs_run merge_slice(void *target, void *spare, gs_run *runs, size_t count,
                          gs_lookahead *ahead) {
    key *merged = target;
    key least = (key)gs_range_of_runs(runs, count, sizeof(key)).low;
    const size_t levels = gs_bit_width(count - 1);
    const size_t free_visits = FREE_ROUNDS * count;
    size_t done = 0;
    for (size_t visits = 0; count != 0 && visits < free_visits + (done * levels / VISIT_COST);) {
        const key value = least;
        visits += count;
        const size_t copies = take_least(runs, &count, &least, ahead);
        fill_keys(merged + done, value, copies);
        done += copies;
    }
    if (count == 1) {
        memcpy(merged + done, runs->keys, runs->length * sizeof(key));
        done += runs->length;
    } else if (count > 1) {
        done += merge_key_runs(merged + done, spare, runs, count, ahead).length;
    }
    return (gs_run){target, done};
}
