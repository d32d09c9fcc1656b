// Counts the copies of each key in a hash table.
#pragma once

#include "cpu/kernel/frequent.h"
#include "cpu/kernel/sorting.h"

enum {
    // One batch of new keys must not fill the table.
    HASHED_BATCH = GS_MIN_TALLY_SLOTS / 2,
    HASHED_STEP = 16,
    KEYS_PER_PROBE = 4,
};

typedef struct GS_MAY_ALIAS tally_slot {
    key value;
    key_bits copies; // Zero in an empty slot.
} tally_slot;

static inline size_t slot_count(const gs_tally *table) {
    return (size_t)1 << table->slot_bits;
}

// They follow the slots, in the order in which they came.
static inline key *distinct_keys(const gs_tally *table) {
    return (key *)table->room + (2 * slot_count(table));
}

// Fibonacci hashing, under which the keys of a narrow range never collide.
static inline size_t home_slot(key value, unsigned slot_bits) {
    const key_bits golden_ratio = (key_bits)(sizeof(key) == 4 ? 0x9E3779B9 : 0x9E3779B97F4A7C15);
    return ((key_bits)value * golden_ratio) >> (KEY_BITS - slot_bits);
}

static inline tally_slot *find_slot(gs_tally *table, key value) {
    tally_slot *slots = table->room;
    size_t slot = home_slot(value, table->slot_bits);
    for (; slots[slot].copies != 0 && slots[slot].value != value; table->probes++) {
        slot = (slot + 1) & gs_index_mask(table->slot_bits);
    }
    return slots + slot;
}

static void clear_if_new(const gs_tally *table) {
    if (table->distinct == 0) {
        tally_slot *slots = table->room;
        memset(slots, 0, slot_count(table) * sizeof *slots);
        slots[0].value = 1; // An empty slot holds a key whose home is elsewhere.
    }
}

// Each probe is a mispredicted branch, so a table with many is no quicker than merging.
static bool is_overloaded(const gs_tally *table) {
    return table->distinct > slot_count(table) / 4 ||
           table->probes > (HASHED_BATCH + table->counted) / KEYS_PER_PROBE;
}

GS_NOT_INLINED static void add_copies(gs_tally *table, key value, size_t copies) {
    tally_slot *slot = find_slot(table, value);
    if (slot->copies == 0) {
        slot->value = distinct_keys(table)[table->distinct++] = value;
    }
    slot->copies += (key_bits)copies;
}

GS_NOT_INLINED static void count_batch(gs_tally *table, const key *keys, size_t count,
                                       gs_lookahead *ahead) {
    tally_slot *slots = table->room;
    const unsigned slot_bits = table->slot_bits;
    table->counted += count;
    for (; count >= HASHED_STEP; count -= HASHED_STEP, keys += HASHED_STEP) {
        GS_UNROLLED
        for (size_t i = 0; i < HASHED_STEP; i++) {
            tally_slot *home = slots + home_slot(keys[i], slot_bits);
            if (GS_LIKELY(home->value == keys[i])) {
                home->copies++;
            } else {
                add_copies(table, keys[i], 1);
            }
        }
        gs_look_ahead(ahead);
    }
    for (size_t i = 0; i < count; i++) {
        add_copies(table, keys[i], 1);
    }
}

// Stops when the table is overloaded. Returns how many keys it counted.
static size_t count_keys(gs_tally *table, const key *keys, size_t length, gs_lookahead *ahead) {
    size_t done = 0;
    while (done < length && !is_overloaded(table)) {
        const size_t count = gs_min(length - done, HASHED_BATCH);
        count_batch(table, keys + done, count, ahead);
        done += count;
    }
    return done;
}

static bool add_to_tally(gs_tally *table, void *keys, size_t count, const gs_sample *sample,
                         gs_lookahead *ahead) {
    clear_if_new(table);
    if (sample->favours_comparing) {
        size_t copies[GS_MAX_FREQUENT];
        count = remove_frequent(keys, count, sample, copies, ahead);
        for (size_t i = 0; i < sample->frequent_count; i++) {
            if (copies[i] != 0) {
                add_copies(table, (key)sample->frequent[i], copies[i]);
                table->counted += copies[i];
            }
        }
    }
    return count_keys(table, keys, count, ahead) == count && !is_overloaded(table);
}

static bool join_tallies(gs_tally *table, gs_tally *other) {
    clear_if_new(table);
    table->counted += other->counted;
    for (size_t i = 0; i < other->distinct && !is_overloaded(table); i++) {
        const key value = distinct_keys(other)[i];
        add_copies(table, value, find_slot(other, value)->copies);
    }
    return !is_overloaded(table);
}

static const void *list_tally(gs_tally *table, size_t *ends, void *spare) {
    key *keys = distinct_keys(table);
    sort_keys(keys, spare, table->distinct, &(gs_lookahead){0});
    size_t end = 0;
    for (size_t i = 0; i < table->distinct; i++) {
        ends[i] = end += find_slot(table, keys[i])->copies;
    }
    return keys;
}
