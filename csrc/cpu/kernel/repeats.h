// Sorts one row that fits the cache, sparing repeated keys the levels of a merge sort.
#pragma once

#include "cpu/kernel/sample.h"
#include "cpu/kernel/tally.h"

enum {
    MIN_SAMPLED_LENGTH = 2048,
    MIN_SAMPLE = 64,
    MIN_COPIES = 3 * LANES, // Of the average key, to repay its entry in a tally.
    SLOTS_PER_LIKELY_KEY = 64,
    STACK_SLOTS = 2048,
};

static void sort_unordered(key *keys, key *spare, size_t length, gs_lookahead *ahead);

static void sort_without_frequent(key *keys, key *spare, size_t length, const gs_sample *sample,
                                  size_t expected_copies, gs_lookahead *ahead) {
    size_t copies[GS_MAX_FREQUENT];
    const size_t kept = remove_frequent(keys, length, sample, copies, ahead);
    // A sample that misled once is not asked again, which bounds the depth.
    if (length - kept < expected_copies / 2) {
        sort_keys(keys, spare, kept, ahead);
    } else if (kept > 1) {
        sort_unordered(keys, spare, kept, ahead);
    }
    restore_frequent(keys, kept, length, sample, copies);
}

// Sorts the start of the row, and returns its length: zero, or at least an eighth of the whole.
// It is not inlined, to keep the table out of its recursive caller's frame.
GS_NOT_INLINED static size_t sort_start_by_tally(key *keys, key *spare, size_t length,
                                                 size_t likely_distinct, gs_lookahead *ahead) {
    key on_stack[GS_KEYS_PER_SLOT * STACK_SLOTS];
    const size_t wanted = gs_max(likely_distinct * SLOTS_PER_LIKELY_KEY, GS_MIN_TALLY_SLOTS);
    const size_t possible = gs_max(length / GS_KEYS_PER_SLOT, STACK_SLOTS);
    gs_tally table = {.slot_bits = gs_bit_width(gs_min(wanted, possible)) - 1};
    table.room = slot_count(&table) <= STACK_SLOTS ? on_stack : spare;
    clear_if_new(&table);
    const size_t counted = count_keys(&table, keys, length, ahead);
    if (counted < length / 8 || counted < 4 * table.distinct) {
        return 0;
    }
    key *sorted = distinct_keys(&table);
    key *spent = keys;
    sort_keys(sorted, spent, table.distinct, ahead);
    for (size_t i = 0; i < table.distinct; i++) {
        const size_t copies = find_slot(&table, sorted[i])->copies;
        fill_keys(keys, sorted[i], copies);
        keys += copies;
    }
    return counted;
}

// Returns false, having changed only `spare`, if the sample misled.
static bool sort_by_tally(key *keys, key *spare, size_t length, const gs_sample *sample,
                          gs_lookahead *ahead) {
    const size_t sorted = sort_start_by_tally(keys, spare, length, sample->likely_distinct, ahead);
    if (sorted != 0 && sorted < length) {
        sort_unordered(keys + sorted, spare, length - sorted, ahead);
        merge(spare, keys, sorted, keys + sorted, length - sorted, ahead);
        memcpy(keys, spare, length * sizeof(key));
    }
    return sorted != 0;
}

// Returns false, having changed only `spare`, if the keys repeat too little.
static bool sort_repeats(key *keys, key *spare, size_t length, gs_lookahead *ahead) {
    const size_t count = gs_max(gs_sample_size(length / 32), MIN_SAMPLE);
    const size_t spacing = length / count;
    for (size_t i = 0; i < count; i++) {
        spare[i] = keys[gs_sample_position(i, spacing)];
    }
    gs_sample sample;
    describe_sample(&sample, spare, spare + count, count, length);
    if (!sample.favours_comparing && sample.likely_distinct <= length / MIN_COPIES &&
        sort_by_tally(keys, spare, length, &sample, ahead)) {
        return true;
    }
    const size_t expected_copies = sample.frequent_copies * spacing;
    if (expected_copies < length / 8) {
        return false;
    }
    sort_without_frequent(keys, spare, length, &sample, expected_copies, ahead);
    return true;
}

static void sort_unordered(key *keys, key *spare, size_t length, gs_lookahead *ahead) {
    if (length < MIN_SAMPLED_LENGTH || !sort_repeats(keys, spare, length, ahead)) {
        sort_keys(keys, spare, length, ahead);
    }
}
