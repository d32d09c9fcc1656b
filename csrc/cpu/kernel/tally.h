// Sorts a row of few distinct keys by counting them in a hash table.
#pragma once

#include "cpu/kernel/merge_sort.h"

enum {
    TALLY_MIN_LENGTH = 2048,
    TALLY_SAMPLES = 64,
    TALLY_BATCH = 16,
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

// Counts any key, in its home slot or not. False if that has happened too often.
__attribute__((noinline)) static bool count_stranger(tally *table, key value) {
    const size_t slot = find_slot(table, value);
    if (table->counts[slot]++ == 0) {
        table->keys[slot] = value;
        table->distinct[table->distinct_count++] = value;
    }
    return table->distinct_count <= TALLY_MAX_DISTINCT && table->patience-- != 0;
}

static bool count_batch(tally *table, const key *keys) {
    UNROLLED
    for (size_t i = 0; i < TALLY_BATCH; i++) {
        const size_t slot = home_slot(keys[i]);
        if (__builtin_expect(table->keys[slot] == keys[i], 1)) {
            table->counts[slot]++;
        } else if (!count_stranger(table, keys[i])) {
            return false;
        }
    }
    return true;
}

// Returns false, having changed nothing, if there are too many distinct keys or collisions.
static bool sort_by_tally(key *keys, size_t length, gs_lookahead *ahead) {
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
    const size_t first_batch = 1 + ((length - 1) % TALLY_BATCH);
    for (size_t i = 0; i < first_batch; i++) {
        count_stranger(&table, keys[i]);
    }
    for (size_t i = first_batch; i < length; i += TALLY_BATCH) {
        if (!count_batch(&table, keys + i)) {
            return false;
        }
        gs_look_ahead(ahead);
    }

    key sorted[TALLY_MAX_DISTINCT];
    merge_sort(sorted, table.distinct, table.distinct, table.distinct_count, ahead);
    for (size_t i = 0; i < table.distinct_count; i++) {
        const size_t count = table.counts[find_slot(&table, sorted[i])];
        const vec repeated = vec_broadcast(sorted[i]);
        size_t done = 0;
        for (; done + LANES <= count; done += LANES) {
            vec_store(keys + done, repeated);
        }
        vec_store_first(keys + done, repeated, count - done);
        keys += count;
    }
    return true;
}
