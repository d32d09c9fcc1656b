// Sorts a row of few distinct keys by counting them in a hash table.
#pragma once

#include "cpu/kernel/merge_sort.h"

enum {
    TALLY_MIN_LENGTH = 2048,
    TALLY_SAMPLES = 64,
    TALLY_SLOT_BITS = 11,
    TALLY_SLOTS = 1 << TALLY_SLOT_BITS,
    TALLY_MAX_DISTINCT = 256,
};

typedef struct tally {
    key keys[TALLY_SLOTS];
    uint32_t counts[TALLY_SLOTS]; // Zero in an empty slot.
    key distinct[TALLY_MAX_DISTINCT + 1];
    size_t distinct_count;
    size_t patience;
} tally;

// Fibonacci hashing, under which the keys of a narrow range never collide.
static inline size_t home_slot(key value) {
    const key_bits golden_ratio = (key_bits)(sizeof(key) == 4 ? 0x9E3779B9 : 0x9E3779B97F4A7C15);
    return ((key_bits)value * golden_ratio) >> (KEY_BITS - TALLY_SLOT_BITS);
}

static inline size_t find_slot(const tally *table, key value) {
    size_t slot = home_slot(value);
    while (table->counts[slot] != 0 && table->keys[slot] != value) {
        slot = (slot + 1) % TALLY_SLOTS;
    }
    return slot;
}

// Distinct keys collide about once in this sample, and 256 values about eight times.
static bool sample_repeats(const key *keys, size_t length) {
    uint8_t seen[TALLY_SLOTS] = {0};
    size_t repeats = 0;
    for (size_t i = 0; i < TALLY_SAMPLES; i++) {
        const size_t slot = home_slot(keys[i * ((length / TALLY_SAMPLES) - 1)]);
        repeats += seen[slot];
        seen[slot] = 1;
    }
    return repeats >= 6;
}

// Counts keys for as long as they are in their home slots, and returns where that ends.
static size_t count_residents(tally *table, const key *keys, size_t begin, size_t end) {
#pragma GCC unroll 8
    for (; begin < end; begin++) {
        const size_t slot = home_slot(keys[begin]);
        if (table->keys[slot] != keys[begin]) {
            break;
        }
        table->counts[slot]++;
    }
    return begin;
}

// Counts a key that is not in its home slot. False if that has happened too often.
static bool count_stranger(tally *table, key value) {
    const size_t slot = find_slot(table, value);
    if (table->counts[slot]++ == 0) {
        table->keys[slot] = value;
        table->distinct[table->distinct_count++] = value;
    }
    return table->distinct_count <= TALLY_MAX_DISTINCT && table->patience-- != 0;
}

// Returns false, having written nothing, if there are too many distinct keys or collisions.
static bool sort_by_tally(key *target, const key *keys, size_t length) {
    if (length < TALLY_MIN_LENGTH || !sample_repeats(keys, length)) {
        return false;
    }
    tally table;
    table.distinct_count = 0;
    table.patience = length / 8;
    // The first key marks the empty slots: it has its home, so no other slot is asked for it.
    for (size_t slot = 0; slot < TALLY_SLOTS; slot++) {
        table.keys[slot] = keys[0];
        table.counts[slot] = 0;
    }
    count_stranger(&table, keys[0]);
    for (size_t i = 1; (i = count_residents(&table, keys, i, length)) < length; i++) {
        if (!count_stranger(&table, keys[i])) {
            return false;
        }
    }

    key sorted[TALLY_MAX_DISTINCT];
    merge_sort(sorted, table.distinct, table.distinct, table.distinct_count);
    for (size_t i = 0; i < table.distinct_count; i++) {
        const size_t count = table.counts[find_slot(&table, sorted[i])];
        const vec repeated = vec_broadcast(sorted[i]);
        size_t done = 0;
        for (; done + LANES <= count; done += LANES) {
            vec_store(target + done, repeated);
        }
        vec_store_first(target + done, repeated, count - done);
        target += count;
    }
    return true;
}
