// Merges many runs. While each key has several copies in the average run, counting them costs less
// than taking them through the levels of a merge.
#pragma once

#include "cpu/kernel/frequent.h"
#include "cpu/kernel/sorting.h"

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
        GS_UNROLLED
        for (size_t i = 0; i < COUNTED_STEP; i += LANES) {
            equal |= (uint64_t)vec_equal(vec_load(keys + copies + i), vec_broadcast(value)) << i;
        }
        if (equal != gs_index_mask(COUNTED_STEP)) {
            return copies + (size_t)GS_TRAILING_ZEROS(~equal);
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

// Nearly sorted input gives a slice one run that outweighs all the others. That one then goes
// through a single merge.
static size_t merge_longest_last(key *target, key *spare, gs_run *runs, size_t count,
                                 gs_lookahead *ahead) {
    gs_run *longest = runs;
    size_t length = 0;
    for (gs_run *run = runs; run < runs + count; run++) {
        longest = run->length > longest->length ? run : longest;
        length += run->length;
    }
    const gs_run last = *longest;
    if (count == 1) {
        memcpy(target, last.keys, length * sizeof(key));
    } else if (last.length <= length / 2) {
        merge_key_runs(target, spare, runs, count, ahead);
    } else {
        *longest = runs[count - 1];
        const gs_run rest = merge_key_runs(spare, target, runs, count - 1, ahead);
        merge(target, (const key *)rest.keys, rest.length, (const key *)last.keys, last.length,
              ahead);
    }
    return length;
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
    if (count != 0) {
        done += merge_longest_last(merged + done, spare, runs, count, ahead);
    }
    return (gs_run){target, done};
}
