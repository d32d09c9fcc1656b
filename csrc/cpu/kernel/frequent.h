// Finds each key in a row's list of frequent keys.
#pragma once

#include "cpu/kernel/lanes.h"
#include "cpu/kernel/network.h"

// These two count a span's listed keys, and return which are not listed.

GS_SPECIALIZED uint64_t count_by_comparing(const key *keys, uint64_t others, gs_frequent list,
                                           size_t *restrict copies) {
    for (size_t i = 0; i < list.compared_count; i++) {
        const key value = ((const key *)list.keys)[list.compared[i]];
        const uint64_t equal = compare_span(keys, EQUALS, value, NULL) & others;
        copies[list.compared[i]] += count_bits(equal);
        others ^= equal;
    }
    return others;
}

// A branch is quicker than arithmetic for as long as nearly every key is found.
GS_SPECIALIZED uint64_t count_by_hashing(const key *keys, size_t count, gs_frequent list,
                                         size_t *restrict copies, bool expects_all) {
    uint64_t others = 0;
    GS_UNROLLED_BY(8)
    for (size_t i = count; i-- > 0;) {
        const size_t entry = list.slots[gs_slot_of(keys[i], list.slot_bits)];
        const bool is_listed = ((const key *)list.keys)[entry] == keys[i];
        if (!expects_all) {
            copies[entry] += is_listed;
            others = (2 * others) + !is_listed;
        } else if (GS_LIKELY(is_listed)) {
            copies[entry]++;
        } else {
            others |= UINT64_C(1) << i;
        }
    }
    return others;
}

GS_SPECIALIZED size_t take_out(key *keys, size_t count, gs_frequent list, size_t *copies,
                               bool hashes) {
    size_t kept = 0;
    for (size_t start = 0; start < count; start += SPAN) {
        const key *span = keys + start;
        uint64_t others = present(count - start);
        if (!hashes) {
            others = count_by_comparing(span, others, list, copies);
        } else if (others == UINT64_MAX && kept <= start / 16) {
            others = count_by_hashing(span, SPAN, list, copies, true);
        } else {
            others = count_by_hashing(span, gs_min(count - start, SPAN), list, copies, false);
        }
        if (others) {
            GS_UNROLLED_BY(16)
            for (size_t i = 0; i < SPAN; i += LANES) {
                const unsigned bits = (unsigned)((others >> i) & gs_index_mask(LANES));
                vec_store(keys + kept, vec_compress(vec_load(span + i), bits));
                kept += count_lanes(bits);
            }
        }
    }
    return kept;
}

static size_t count_frequent(void *keys, size_t count, gs_frequent list, size_t *copies) {
    if (list.lookup == GS_ROUTE_HISTOGRAM) {
        const size_t shift = KEY_BITS - log2_of(list.count);
        GS_UNROLLED_BY(8)
        for (size_t i = 0; i < count; i++) {
            (copies + (list.count / 2))[((const key *)keys)[i] >> shift]++;
        }
        return 0;
    }
    count = list.compared_count != 0 ? take_out(keys, count, list, copies, false) : count;
    return list.lookup == GS_ROUTE_HASHING ? take_out(keys, count, list, copies, true) : count;
}

static void group_by_comparing(uint16_t *order, const key *keys, size_t count, gs_frequent list,
                               size_t *copies, uint64_t *others) {
    for (size_t start = 0; start < count; start += SPAN) {
        others[start / SPAN] = present(count - start);
    }
    for (size_t i = 0; i <= list.count; i++) {
        const uint16_t *first = order;
        for (size_t start = 0; start < count; start += SPAN) {
            uint64_t bits = others[start / SPAN];
            if (i < list.count) {
                bits &= compare_span(keys + start, EQUALS, ((const key *)list.keys)[i], NULL);
                others[start / SPAN] ^= bits;
            }
            for (; bits; bits &= bits - 1) {
                *order++ = (uint16_t)(start + (size_t)GS_TRAILING_ZEROS(bits));
            }
        }
        copies[i] = (size_t)(order - first);
    }
}

static void group_frequent(uint16_t *order, const void *items, size_t count, gs_frequent list,
                           size_t *copies, void *spare) {
    const key *keys = items;
    if (list.lookup == GS_ROUTE_COMPARING) {
        group_by_comparing(order, keys, count, list, copies, spare);
        return;
    }
    uint16_t *entries = spare;
    memset(copies, 0, (list.count + 1) * sizeof *copies);
    for (size_t i = 0; i < count; i++) {
        const size_t entry = list.slots[gs_slot_of(keys[i], list.slot_bits)];
        const size_t missed = -(size_t)(((const key *)list.keys)[entry] != keys[i]);
        entries[i] = (uint16_t)(entry + (missed & (list.count - entry)));
        copies[entries[i]]++;
    }
    uint16_t *next[GS_MAX_GROUPED + 1];
    for (size_t i = 0; i <= list.count; order += copies[i++]) {
        next[i] = order;
    }
    for (size_t i = 0; i < count; i++) {
        *next[entries[i]]++ = (uint16_t)i;
    }
}
