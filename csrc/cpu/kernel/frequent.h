// Finds each key in a row's list of frequent keys. `others` has a bit for each key not yet found.
#pragma once

#include "cpu/kernel/lanes.h"
#include "cpu/kernel/network.h"

static void mark_all(uint64_t *others, size_t count) {
    memset(others, -1, count / SPAN * sizeof *others);
    others[count / SPAN] = present(count % SPAN);
}

// Returns which others of one span equal `value`, and unmarks them.
GS_SPECIALIZED uint64_t claim(uint64_t *others, const key *keys, size_t start, key value) {
    const uint64_t equal = compare_span(keys + start, EQUALS, &value, 0) & others[start / SPAN];
    others[start / SPAN] ^= equal;
    return equal;
}

enum {
    ABREAST = 6,
    VALUES_ABREAST = 4,
};

// Adds `change` to the copies of the entry in each key's slot, and notes the key `listed` there.
// Some processors hold each load back until they know where all earlier stores go. So several
// addresses are worked out before any is stored to.
GS_SPECIALIZED void count_slots(key *listed, const key *keys, size_t count, gs_frequent list,
                                size_t *copies, size_t change, size_t abreast) {
    for (size_t first = 0; first + abreast <= count; first += abreast) {
        size_t entries[ABREAST];
        GS_UNROLLED
        for (size_t i = 0; i < abreast; i++) {
            entries[i] = list.slots[gs_slot_of(keys[first + i], list.slot_bits)];
        }
        GS_UNROLLED
        for (size_t i = 0; i < abreast; i++) {
            listed[first + i] = ((const key *)list.keys)[entries[i]];
            // As bytes, which the compiler cannot move before a load.
            gs_store_bits(copies + entries[i], sizeof *copies, copies[entries[i]] + change);
        }
    }
}

static void count_by_slot(key *listed, const key *keys, size_t count, gs_frequent list,
                          size_t *copies, size_t change) {
    const size_t whole = count / ABREAST * ABREAST;
    count_slots(listed, keys, whole, list, copies, change, ABREAST);
    count_slots(listed + whole, keys + whole, count - whole, list, copies, change, 1);
}

// Moves the others to the front, and counts them.
static size_t keep_others(key *keys, size_t count, const uint64_t *others) {
    size_t kept = 0;
    for (size_t start = 0; start < count; start += SPAN) {
        const uint64_t span = others[start / SPAN];
        GS_UNROLLED_BY(16)
        for (size_t i = 0; span && i < SPAN; i += LANES) {
            const unsigned bits = (unsigned)((span >> i) & gs_index_mask(LANES));
            vec_store(keys + kept, vec_compress(vec_load(keys + start + i), bits));
            kept += count_lanes(bits);
        }
    }
    return kept;
}

// Several values share each load, which is slow where it straddles two cache lines.
GS_SPECIALIZED void count_equal(key *found, const char *keys, size_t count, const key *values,
                                size_t abreast) {
    key equal[VALUES_ABREAST] = {0};
    GS_UNROLLED_BY(4)
    for (size_t i = 0; i < count; i++) {
        const key own = (key)gs_load_bits(keys + (i * sizeof(key)), sizeof(key));
        GS_UNROLLED
        for (size_t j = 0; j < abreast; j++) {
            equal[j] += own == values[j];
        }
    }
    memcpy(found, equal, abreast * sizeof(key));
}

// A third of the work of telling which keys are left, which is often needless.
static bool count_if_all_listed(const void *keys, size_t count, gs_frequent list, size_t *copies) {
    key found[GS_MAX_COMPARED];
    size_t done = 0;
    for (; done + VALUES_ABREAST <= list.count; done += VALUES_ABREAST) {
        count_equal(found + done, keys, count, (const key *)list.keys + done, VALUES_ABREAST);
    }
    for (; done < list.count; done++) {
        count_equal(found + done, keys, count, (const key *)list.keys + done, 1);
    }
    size_t total = 0;
    for (size_t entry = 0; entry < list.count; entry++) {
        total += (size_t)found[entry];
    }
    for (size_t entry = 0; entry < list.count && total == count; entry++) {
        copies[entry] += (size_t)found[entry];
    }
    return total == count;
}

// These two count the listed keys, move the others to the front, and return how many those are.

static size_t count_by_comparing(key *keys, size_t count, gs_frequent list, size_t *copies) {
    uint64_t others[(GS_L1_KEYS / SPAN) + 1];
    mark_all(others, count);
    size_t left = count;
    for (const uint16_t *entry = list.compared; entry < list.compared + list.compared_count;) {
        // In a skewed row the first entries take most keys, and the rest need not look at those.
        if (2 * left < count) {
            count = keep_others(keys, count, others);
            mark_all(others, count);
        }
        const key value = ((const key *)list.keys)[*entry];
        size_t found = 0;
        for (size_t start = 0; start < count; start += SPAN) {
            found += count_bits(claim(others, keys, start, value));
        }
        copies[*entry++] += found;
        left -= found;
    }
    return keep_others(keys, count, others);
}

// Every key is counted, and then those that are not their slot's own are taken back.
static size_t count_by_hashing(key *keys, size_t count, gs_frequent list, size_t *copies) {
    key listed[GS_L1_KEYS + SPAN];
    uint64_t others[(GS_L1_KEYS / SPAN) + 1];
    count_by_slot(listed, keys, count, list, copies, 1);
    for (size_t start = 0; start < count; start += SPAN) {
        others[start / SPAN] =
            ~compare_span(keys + start, EQUALS, listed + start, 1) & present(count - start);
    }
    count = keep_others(keys, count, others);
    count_by_slot(listed, keys, count, list, copies, SIZE_MAX);
    return count;
}

// As in count_slots, several addresses are worked out before any is stored to.
static void count_by_high_bits(const key *keys, size_t count, size_t shift, size_t *middle) {
    size_t first = 0;
    for (; first + ABREAST <= count; first += ABREAST) {
        ptrdiff_t entries[ABREAST];
        GS_UNROLLED
        for (size_t i = 0; i < ABREAST; i++) {
            entries[i] = (ptrdiff_t)keys[first + i] >> shift;
        }
        GS_UNROLLED
        for (size_t i = 0; i < ABREAST; i++) {
            gs_store_bits(middle + entries[i], sizeof *middle, middle[entries[i]] + 1);
        }
    }
    for (; first < count; first++) {
        middle[keys[first] >> shift]++;
    }
}

static size_t count_frequent(void *keys, size_t count, gs_frequent list, size_t *copies) {
    if (list.lookup == GS_ROUTE_HISTOGRAM) {
        count_by_high_bits(keys, count, KEY_BITS - log2_of(list.count), copies + (list.count / 2));
        return 0;
    }
    count = list.compared_count ? count_by_comparing(keys, count, list, copies) : count;
    return list.lookup == GS_ROUTE_HASHING ? count_by_hashing(keys, count, list, copies) : count;
}
