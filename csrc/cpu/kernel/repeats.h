// Sorts one row that fits the cache, sparing repeated keys the levels of a merge sort.
#pragma once

#include "cpu/kernel/tally.h"

enum {
    MIN_SAMPLED_LENGTH = STACK_SLOTS, // The spare row must hold a count for each slot.
    MIN_REPEATS = 6,
    MIN_COPIES = 3 * LANES, // Of the average key, to repay its entry in a tally.
    SLOTS_PER_SAMPLED_KEY = 64,
    REMOVAL_STEP = 32,
};

typedef struct sample {
    size_t count;
    size_t distinct;
    key main_key; // The most frequent.
    size_t main_copies;
} sample;

// Takes about sqrt(2 * slots) keys. Distinct keys then collide about once, and those of a row whose
// values would fill an eighth of the slots repeat about eight times.
static sample take_sample(const key *keys, size_t length, slot_count *seen) {
    const unsigned slot_bits = max_slot_bits(length);
    sample result = {.count = ((size_t)(slot_bits % 2 ? 4 : 3) << (slot_bits / 2)) / 2};
    const size_t spacing = (length / result.count) - 1;
    memset(seen, 0, sizeof *seen << slot_bits);
    for (size_t i = 0; i < result.count; i++) {
        const key value = keys[i * spacing];
        const size_t copies = ++seen[home_slot(value, slot_bits)];
        result.distinct += copies == 1;
        result.main_key = copies > result.main_copies ? value : result.main_key;
        result.main_copies = gs_max(copies, result.main_copies);
    }
    return result;
}

static bool has_main_key(sample seen) {
    return 3 * seen.main_copies >= seen.count;
}

static bool suits_tally(sample seen, size_t length) {
    // Counting one key over and over is slow, so a main key goes first unless it has few others.
    if (has_main_key(seen)) {
        return seen.distinct <= seen.count / 8;
    }
    const size_t repeats = seen.count - seen.distinct;
    if (repeats < MIN_REPEATS) {
        return false;
    }
    const size_t likely_distinct = seen.distinct * seen.count / (2 * repeats);
    return likely_distinct * MIN_COPIES <= length;
}

// Returns how many keys are left.
static size_t remove_key(key *keys, size_t length, key removed, gs_lookahead *ahead) {
    size_t kept = 0;
    for (size_t begin = 0; begin < length; begin += REMOVAL_STEP) {
        const size_t end = gs_min(begin + REMOVAL_STEP, length);
#pragma GCC unroll 8
        for (size_t i = begin; i < end; i++) {
            const key value = keys[i];
            keys[kept] = value;
            kept += value != removed;
        }
        gs_look_ahead(ahead);
    }
    return kept;
}

static void insert_copies(key *keys, size_t length, key inserted, size_t copies) {
    const size_t place = gs_count_up_to((gs_run){(char *)keys, length}, sizeof(key), inserted);
    memmove(keys + place + copies, keys + place, (length - place) * sizeof(key));
    fill_keys(keys + place, inserted, copies);
}

static void sort_unordered(key *keys, key *spare, size_t length, gs_lookahead *ahead);

static void sort_without(key main_key, key *keys, key *spare, size_t length, gs_lookahead *ahead) {
    const size_t kept = remove_key(keys, length, main_key, ahead);
    // A sample that misled once is not asked again, which bounds the depth.
    if (kept > length - (length / 8)) {
        sort_keys(keys, spare, kept, ahead);
    } else if (kept > 1) {
        sort_unordered(keys, spare, kept, ahead);
    }
    insert_copies(keys, kept, main_key, length - kept);
}

static void sort_rest(key *keys, key *spare, size_t sorted, size_t length, gs_lookahead *ahead) {
    if (sorted < length) {
        sort_unordered(keys + sorted, spare, length - sorted, ahead);
        merge(spare, keys, sorted, keys + sorted, length - sorted, ahead);
        memcpy(keys, spare, length * sizeof(key));
    }
}

// Returns false, having changed only `spare`, if the keys repeat too little.
static bool sort_repeats(key *keys, key *spare, size_t length, gs_lookahead *ahead) {
    const sample seen = take_sample(keys, length, (slot_count *)spare);
    const size_t slots = gs_max(SLOTS_PER_SAMPLED_KEY * seen.distinct, MIN_SLOTS);
    const unsigned slot_bits = (unsigned)gs_min(gs_bit_width(slots - 1), max_slot_bits(length));
    const size_t sorted =
        suits_tally(seen, length) ? sort_by_tally(keys, spare, length, slot_bits, ahead) : 0;
    if (sorted != 0) {
        sort_rest(keys, spare, sorted, length, ahead);
        return true;
    }
    if (has_main_key(seen)) {
        sort_without(seen.main_key, keys, spare, length, ahead);
    }
    return has_main_key(seen);
}

static void sort_unordered(key *keys, key *spare, size_t length, gs_lookahead *ahead) {
    if (length < MIN_SAMPLED_LENGTH || !sort_repeats(keys, spare, length, ahead)) {
        sort_keys(keys, spare, length, ahead);
    }
}
