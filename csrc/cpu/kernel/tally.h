// Sorts a row of few distinct keys by counting them in a hash table.
#pragma once

#include "cpu/kernel/lanes.h"
#include "cpu/kernel/sorting.h"

enum {
    HASHED_BATCH = 256,
    HASHED_STEP = 16,
    // One batch of new keys must not fill the table.
    MIN_SLOTS = 2 * HASHED_BATCH,
    STACK_SLOTS = 2048,
    COMPARED_BATCH = 1024,
    COMPARED_STEP = 8 * LANES,
    // Up to this many distinct keys are counted sooner by comparing vectors with each of them.
    MAX_COMPARED = LANES < 256 / KEY_BITS ? 2 * LANES : 512 / KEY_BITS,
    COMPARED_TOGETHER = 4,
};

typedef uint32_t slot_count __attribute__((may_alias));

typedef struct tally {
    unsigned slot_bits;
    key *keys;
    slot_count *counts; // Zero in an empty slot.
    key *distinct;
    size_t distinct_count;
    size_t displaced; // Copies of keys whose home slot was taken.
} tally;

// Each slot takes the room of three keys, on the stack or else in the spare row.
static inline unsigned max_slot_bits(size_t length) {
    return gs_bit_width(gs_max(length / 3, STACK_SLOTS)) - 1;
}

// Fibonacci hashing, under which the keys of a narrow range never collide.
static inline size_t home_slot(key value, unsigned slot_bits) {
    const key_bits golden_ratio = (key_bits)(sizeof(key) == 4 ? 0x9E3779B9 : 0x9E3779B97F4A7C15);
    return ((key_bits)value * golden_ratio) >> (KEY_BITS - slot_bits);
}

static inline size_t find_slot(const tally *table, key value) {
    size_t slot = home_slot(value, table->slot_bits);
    while (table->counts[slot] != 0 && table->keys[slot] != value) {
        slot = (slot + 1) & gs_index_mask(table->slot_bits);
    }
    return slot;
}

__attribute__((noinline)) static void count_stranger(tally *table, key value) {
    const size_t slot = find_slot(table, value);
    if (table->counts[slot]++ == 0) {
        table->keys[slot] = table->distinct[table->distinct_count++] = value;
    } else {
        table->displaced++;
    }
}

// `count` is a multiple of HASHED_STEP.
__attribute__((noinline)) static void count_by_hashing(tally *table, const key *keys, size_t count,
                                                       gs_lookahead *ahead) {
    const tally fixed = *table; // A copy, which no count can alias.
    for (const key *end = keys + count; keys < end; keys += HASHED_STEP) {
        UNROLLED
        for (size_t i = 0; i < HASHED_STEP; i++) {
            const size_t slot = home_slot(keys[i], fixed.slot_bits);
            if (__builtin_expect(fixed.keys[slot] == keys[i], 1)) {
                fixed.counts[slot]++;
            } else {
                count_stranger(table, keys[i]);
            }
        }
        gs_look_ahead(ahead);
    }
}

// Counts the copies of COMPARED_TOGETHER values among a multiple of COMPARED_STEP keys.
static void count_copies(key *copies, const key *values, const key *keys, size_t count,
                         gs_lookahead *ahead) {
    lanes sums[COMPARED_TOGETHER] = {0};
    for (const key *end = keys + count; keys < end; keys += COMPARED_STEP) {
        UNROLLED
        for (size_t i = 0; i < COMPARED_STEP; i += LANES) {
            UNROLLED
            for (size_t j = 0; j < COMPARED_TOGETHER; j++) {
                sums[j] = count_equal(sums[j], vec_load(keys + i), vec_broadcast(values[j]));
            }
        }
        gs_look_ahead(ahead);
    }
    UNROLLED
    for (size_t j = 0; j < COMPARED_TOGETHER; j++) {
        key sum = 0;
        for (size_t lane = 0; lane < LANES; lane++) {
            sum += sums[j][lane];
        }
        copies[j] = sum;
    }
}

// Returns how many keys it counted: none if the table holds too many, or the batch holds a new one.
static size_t count_by_comparing(const tally *table, const key *keys, size_t length,
                                 gs_lookahead *ahead) {
    if (table->distinct_count > MAX_COMPARED) {
        return 0;
    }
    const size_t count = gs_min(length - (length % COMPARED_STEP), COMPARED_BATCH);
    key copies[MAX_COMPARED + COMPARED_TOGETHER];
    key total = 0;
    for (size_t i = 0; i < table->distinct_count; i++) {
        if (i % COMPARED_TOGETHER == 0) {
            count_copies(copies + i, table->distinct + i, keys, count, ahead);
        }
        total += copies[i];
    }
    if ((size_t)total != count) {
        return 0;
    }
    for (size_t i = 0; i < table->distinct_count; i++) {
        table->counts[find_slot(table, table->distinct[i])] += (slot_count)copies[i];
    }
    return count;
}

// Returns how many keys it counted. A displaced key costs a mispredicted branch, or about what a
// merge sort spends on a vector of keys, so it stops early if those are many.
static size_t count_keys(tally *table, const key *keys, size_t length, gs_lookahead *ahead) {
    const size_t slots = (size_t)1 << table->slot_bits;
    // An empty slot holds a key whose home is elsewhere. Zero's is the first.
    memset(table->keys, 0, slots * sizeof *table->keys);
    memset(table->counts, 0, slots * sizeof *table->counts);
    table->keys[0] = 1;
    size_t done = 0;
    for (; done < length % HASHED_STEP; done++) {
        count_stranger(table, keys[done]);
    }
    while (done < length && table->distinct_count <= slots / 4 &&
           table->displaced <= (HASHED_BATCH + done) / LANES) {
        size_t count = count_by_comparing(table, keys + done, length - done, ahead);
        if (count == 0) {
            count = gs_min(length - done, HASHED_BATCH);
            count_by_hashing(table, keys + done, count, ahead);
        }
        done += count;
    }
    return done;
}

static void fill_keys(key *keys, key value, size_t count) {
    const vec repeated = vec_broadcast(value);
    size_t done = 0;
    for (; done + LANES <= count; done += LANES) {
        vec_store(keys + done, repeated);
    }
    vec_store_first(keys + done, repeated, count - done);
}

// Sorts the start of the row, and returns its length: zero, or at least an eighth of the whole.
// The table has from MIN_SLOTS slots up to what `max_slot_bits` allows. It is not inlined, to
// keep the table out of its recursive caller's frame.
__attribute__((noinline)) static size_t sort_by_tally(key *keys, key *spare, size_t length,
                                                      unsigned slot_bits, gs_lookahead *ahead) {
    const size_t slots = (size_t)1 << slot_bits;
    key on_stack[3 * STACK_SLOTS];
    key *room = slots <= STACK_SLOTS ? on_stack : spare;
    tally table = {slot_bits, room, (slot_count *)(room + slots), room + (2 * slots), 0, 0};
    const size_t counted = count_keys(&table, keys, length, ahead);
    if (counted < length / 8 || counted < 4 * table.distinct_count) {
        return 0;
    }
    key *sorted = table.distinct;
    key *spent = keys;
    sort_keys(sorted, spent, table.distinct_count, ahead);
    for (size_t i = 0; i < table.distinct_count; i++) {
        const size_t count = table.counts[find_slot(&table, sorted[i])];
        fill_keys(keys, sorted[i], count);
        keys += count;
    }
    return counted;
}
