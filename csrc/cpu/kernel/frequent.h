// Takes a sample's frequent keys out of a row, and puts them back once the rest is sorted.
#pragma once

#include "cpu/kernel/lanes.h"

enum {
    REMOVED_TOGETHER = 4,
    REMOVAL_STEP = 4 * LANES,
};

static void fill_keys(key *keys, key value, size_t count) {
    const vec repeated = vec_broadcast(value);
    size_t done = 0;
    for (; done + LANES <= count; done += LANES) {
        vec_store(keys + done, repeated);
    }
    vec_store_first(keys + done, repeated, count - done);
}

// Returns which of the lanes in `present` hold none of the values.
GS_SPECIALIZED unsigned count_copies(size_t *copies, const vec *values, vec keys,
                                     unsigned present) {
    unsigned others = present;
    GS_UNROLLED
    for (size_t i = 0; i < REMOVED_TOGETHER; i++) {
        const unsigned equal = vec_equal(keys, values[i]) & present;
        copies[i] += count_lanes(equal);
        others &= ~equal;
    }
    return others;
}

// Removes up to REMOVED_TOGETHER values in one pass, and returns how many keys are left.
static size_t remove_values(key *keys, size_t length, const int64_t *removed, size_t *copies,
                            size_t count, gs_lookahead *ahead) {
    const unsigned all_lanes = (unsigned)gs_index_mask(LANES);
    vec values[REMOVED_TOGETHER]; // The last is repeated if they are fewer.
    size_t sums[REMOVED_TOGETHER] = {0};
    GS_UNROLLED
    for (size_t i = 0; i < REMOVED_TOGETHER; i++) {
        values[i] = vec_broadcast((key)removed[gs_min(i, count - 1)]);
    }
    size_t kept = 0;
    size_t done = 0;
    while (done + REMOVAL_STEP <= length) {
        GS_UNROLLED
        for (size_t i = 0; i < REMOVAL_STEP; i += LANES, done += LANES) {
            const vec next = vec_load(keys + done);
            const unsigned others = count_copies(sums, values, next, all_lanes);
            vec_store(keys + kept, vec_compress(next, others));
            kept += count_lanes(others);
        }
        gs_look_ahead(ahead);
    }
    for (; done < length; done += LANES) {
        const size_t left = gs_min(length - done, LANES);
        const vec next = vec_load_first(keys + done, left);
        const unsigned others = count_copies(sums, values, next, (unsigned)gs_index_mask(left));
        vec_store_first(keys + kept, vec_compress(next, others), left);
        kept += count_lanes(others);
    }
    GS_UNROLLED
    for (size_t i = 0; i < REMOVED_TOGETHER; i++) {
        copies[gs_min(i, count - 1)] = sums[i];
    }
    return kept;
}

// Returns how many keys are left.
static size_t remove_frequent(key *keys, size_t length, const gs_sample *sample, size_t *copies,
                              gs_lookahead *ahead) {
    for (size_t i = 0; i < sample->frequent_count; i += REMOVED_TOGETHER) {
        const size_t count = gs_min(sample->frequent_count - i, REMOVED_TOGETHER);
        length = remove_values(keys, length, sample->frequent + i, copies + i, count, ahead);
    }
    return length;
}

// The first `kept` keys are sorted. Works from the end, so that each moves once.
static void restore_frequent(key *keys, size_t kept, size_t length, const gs_sample *sample,
                             const size_t *copies) {
    for (size_t i = sample->frequent_count; i-- > 0;) {
        const int64_t value = sample->frequent[i];
        const size_t lower = gs_count_up_to((gs_run){(char *)keys, kept}, sizeof(key), value);
        length -= kept - lower;
        memmove(keys + length, keys + lower, (kept - lower) * sizeof(key));
        length -= copies[i];
        fill_keys(keys + length, (key)value, copies[i]);
        kept = lower;
    }
}
