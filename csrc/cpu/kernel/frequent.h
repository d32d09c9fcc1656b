// Counts the keys that are in a row's list of frequent keys: by comparing vectors with each entry,
// by hashing, or for keys of 8 and 16 bits in a histogram.
//
// `unmatched` is a bitmap with a set bit for each key that no entry has matched so far.
#pragma once

#include "cpu/kernel/lanes.h"
#include "cpu/kernel/network.h"

static void mark_all(uint64_t *unmatched, size_t count) {
    memset(unmatched, -1, count / MASK_KEYS * sizeof *unmatched);
    unmatched[count / MASK_KEYS] = mask_of_first(count % MASK_KEYS);
}

// Compares MASK_KEYS keys from `start` with `value`. Returns a bit for each that matches for the
// first time, and clears those bits in the bitmap.
GS_SPECIALIZED uint64_t match(uint64_t *unmatched, const key *keys, size_t start, key value) {
    const uint64_t equal =
        compare_to_mask(keys + start, EQUALS, &value, 0) & unmatched[start / MASK_KEYS];
    unmatched[start / MASK_KEYS] ^= equal;
    return equal;
}

enum {
    KEYS_AT_ONCE = 6,
    VALUES_AT_ONCE = 4,
};

// Hashes each key, adds `change` to the count of the entry in its slot, and writes that entry's key
// to `slot_keys`, so that the caller can tell the true matches.
//
// Some processors delay a load until they know the addresses of all earlier stores. So the entries
// of several keys are looked up before any of their counts is stored.
GS_SPECIALIZED void count_slots(key *slot_keys, const key *keys, size_t count, gs_frequent list,
                                size_t *counts, size_t change, size_t at_once) {
    for (size_t first = 0; first + at_once <= count; first += at_once) {
        size_t entries[KEYS_AT_ONCE];
        GS_UNROLLED
        for (size_t i = 0; i < at_once; i++) {
            entries[i] = list.slots[gs_slot_of(keys[first + i], list.slot_bits)];
        }
        GS_UNROLLED
        for (size_t i = 0; i < at_once; i++) {
            slot_keys[first + i] = ((const key *)list.keys)[entries[i]];
            // A store of bytes may alias anything, so the compiler keeps it after the loads.
            gs_store_bits(counts + entries[i], sizeof *counts, counts[entries[i]] + change);
        }
    }
}

static void count_by_slot(key *slot_keys, const key *keys, size_t count, gs_frequent list,
                          size_t *counts, size_t change) {
    const size_t whole = count / KEYS_AT_ONCE * KEYS_AT_ONCE;
    count_slots(slot_keys, keys, whole, list, counts, change, KEYS_AT_ONCE);
    count_slots(slot_keys + whole, keys + whole, count - whole, list, counts, change, 1);
}

// Moves the unmatched keys to the front, and returns how many they are.
static size_t keep_unmatched(key *keys, size_t count, const uint64_t *unmatched) {
    size_t kept = 0;
    for (size_t start = 0; start < count; start += MASK_KEYS) {
        const uint64_t mask = unmatched[start / MASK_KEYS];
        GS_UNROLLED_BY(16)
        for (size_t i = 0; mask && i < MASK_KEYS; i += LANES) {
            const unsigned bits = (unsigned)((mask >> i) & gs_index_mask(LANES));
            vec_store(keys + kept, vec_compress(vec_load(keys + start + i), bits));
            kept += count_lanes(bits);
        }
    }
    return kept;
}

// Counts the keys that equal each of `at_once` values. The keys may be unaligned, which makes loads
// slow, so several values share each load. The compiler vectorizes this.
GS_SPECIALIZED void count_equal(key *found, const char *keys, size_t count, const key *values,
                                size_t at_once) {
    key equal[VALUES_AT_ONCE] = {0};
    GS_UNROLLED_BY(4)
    for (size_t i = 0; i < count; i++) {
        const key own = (key)gs_load_bits(keys + (i * sizeof(key)), sizeof(key));
        GS_UNROLLED
        for (size_t j = 0; j < at_once; j++) {
            equal[j] += own == values[j];
        }
    }
    memcpy(found, equal, at_once * sizeof(key));
}

// Counting matches is about twice as fast as also tracking which keys are unmatched. A row of few
// distinct values has no unmatched keys, which shows when the matches add up to `count`.
static bool count_if_all_listed(const void *keys, size_t count, gs_frequent list, size_t *counts) {
    key found[GS_MAX_COMPARED];
    size_t done = 0;
    for (; done + VALUES_AT_ONCE <= list.count; done += VALUES_AT_ONCE) {
        count_equal(found + done, keys, count, (const key *)list.keys + done, VALUES_AT_ONCE);
    }
    for (; done < list.count; done++) {
        count_equal(found + done, keys, count, (const key *)list.keys + done, 1);
    }
    size_t total = 0;
    for (size_t entry = 0; entry < list.count; entry++) {
        total += (size_t)found[entry];
    }
    for (size_t entry = 0; entry < list.count && total == count; entry++) {
        counts[entry] += (size_t)found[entry];
    }
    return total == count;
}

// The next two count the listed keys, move the rest to the front, and return how many those are.

static size_t count_by_comparing(key *keys, size_t count, gs_frequent list, size_t *counts) {
    uint64_t unmatched[(GS_L1_KEYS / MASK_KEYS) + 1];
    mark_all(unmatched, count);
    size_t left = count;
    for (const uint16_t *entry = list.compared; entry < list.compared + list.compared_count;) {
        // In a skewed row the first entries match most keys. Those keys are then dropped, so that
        // later entries have fewer to compare.
        if (2 * left < count) {
            count = keep_unmatched(keys, count, unmatched);
            mark_all(unmatched, count);
        }
        const key value = ((const key *)list.keys)[*entry];
        size_t found = 0;
        for (size_t start = 0; start < count; start += MASK_KEYS) {
            found += count_bits(match(unmatched, keys, start, value));
        }
        counts[*entry++] += found;
        left -= found;
    }
    return keep_unmatched(keys, count, unmatched);
}

// To avoid a branch, every key is first counted for the entry in its slot. The keys that turn out
// to differ from that entry's are then subtracted again.
static size_t count_by_hashing(key *keys, size_t count, gs_frequent list, size_t *counts) {
    key slot_keys[GS_L1_KEYS + MASK_KEYS];
    uint64_t unmatched[(GS_L1_KEYS / MASK_KEYS) + 1];
    count_by_slot(slot_keys, keys, count, list, counts, 1);
    for (size_t start = 0; start < count; start += MASK_KEYS) {
        unmatched[start / MASK_KEYS] =
            ~compare_to_mask(keys + start, EQUALS, slot_keys + start, 1) &
            mask_of_first(count - start);
    }
    count = keep_unmatched(keys, count, unmatched);
    count_by_slot(slot_keys, keys, count, list, counts, SIZE_MAX);
    return count;
}

// A histogram of the keys' high bits. Keys are signed, so `middle` points to the middle bin. As in
// count_slots, several bins are found before any is stored to.
static void count_by_high_bits(const key *keys, size_t count, size_t shift, size_t *middle) {
    size_t first = 0;
    for (; first + KEYS_AT_ONCE <= count; first += KEYS_AT_ONCE) {
        ptrdiff_t entries[KEYS_AT_ONCE];
        GS_UNROLLED
        for (size_t i = 0; i < KEYS_AT_ONCE; i++) {
            entries[i] = (ptrdiff_t)keys[first + i] >> shift;
        }
        GS_UNROLLED
        for (size_t i = 0; i < KEYS_AT_ONCE; i++) {
            gs_store_bits(middle + entries[i], sizeof *middle, middle[entries[i]] + 1);
        }
    }
    for (; first < count; first++) {
        middle[keys[first] >> shift]++;
    }
}

static size_t count_frequent(void *keys, size_t count, gs_frequent list, size_t *counts) {
    if (list.lookup == GS_ROUTE_HISTOGRAM) {
        count_by_high_bits(keys, count, KEY_BITS - log2_of(list.count), counts + (list.count / 2));
        return 0;
    }
    count = list.compared_count ? count_by_comparing(keys, count, list, counts) : count;
    return list.lookup == GS_ROUTE_HASHING ? count_by_hashing(keys, count, list, counts) : count;
}
