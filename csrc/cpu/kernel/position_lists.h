// The counting sort of frequent keys for argsort: lists a chunk's positions, ordered by the entry
// that each key matches.
#pragma once

#include "cpu/kernel/frequent.h"
#include "cpu/simd/set_bits.h"

// Appends `start` plus the position of each set bit. For each byte of `bits` it writes eight
// positions and advances only past the real ones, so no branch depends on a key.
GS_SPECIALIZED uint16_t *list_positions(uint16_t *restrict order, uint64_t bits, size_t start) {
    GS_UNROLLED
    for (size_t i = 0; i < MASK_KEYS; i += 8, bits >>= 8) {
        const uint8_t *restrict positions = (const uint8_t *)&set_bits[bits & UINT8_MAX];
        GS_UNROLLED_BY(1)
        for (size_t j = 0; j < 8; j++) {
            order[j] = (uint16_t)(start + i + positions[j]);
        }
        order += GS_POPCOUNT(bits & UINT8_MAX);
    }
    return order;
}

static void list_by_comparing(uint16_t *order, const key *keys, size_t count, gs_frequent list,
                              size_t *counts, uint64_t *unmatched) {
    mark_all(unmatched, count);
    for (size_t i = 0; i <= list.count; i++) {
        const uint16_t *first = order;
        for (size_t start = 0; start < count; start += MASK_KEYS) {
            const uint64_t bits = i < list.count
                                      ? match(unmatched, keys, start, ((const key *)list.keys)[i])
                                      : unmatched[start / MASK_KEYS];
            order = bits ? list_positions(order, bits, start) : order;
        }
        counts[i] = (size_t)(order - first);
    }
}

// Finds each key's entry, counts the entries, and scatters the positions. An infrequent key gets
// the entry `list.count`. Entries are read four at a time, for the reason that count_slots gives.
static void list_by_hashing(uint16_t *order, const key *keys, size_t count, gs_frequent list,
                            size_t *counts, uint16_t *entries) {
    for (size_t i = 0; i < count; i++) {
        const size_t entry = list.slots[gs_slot_of(keys[i], list.slot_bits)];
        const size_t missed = -(size_t)(((const key *)list.keys)[entry] != keys[i]);
        entries[i] = (uint16_t)(entry + (missed & (list.count - entry)));
    }
    // Padding to a multiple of four counts as infrequent, so its positions land past the end of the
    // list.
    gs_store_bits(entries + count, 8, list.count * (UINT64_MAX / UINT16_MAX));
    memset(counts, 0, (list.count + 1) * sizeof *counts);
    for (size_t first = 0; first < count; first += 4) {
        const uint64_t four = gs_load_bits(entries + first, 8);
        GS_UNROLLED
        for (size_t i = 0; i < 4; i++) {
            counts[(uint16_t)(four >> (16 * i))]++;
        }
    }
    counts[list.count] -= gs_round_up(count, 4) - count;
    uint16_t *next[GS_MAX_LISTED_KEYS + 1];
    for (size_t i = 0; i <= list.count; order += counts[i++]) {
        next[i] = order;
    }
    for (size_t first = 0; first < count; first += 4) {
        const uint64_t four = gs_load_bits(entries + first, 8);
        uint16_t *places[4];
        GS_UNROLLED
        for (size_t i = 0; i < 4; i++) {
            places[i] = next[(uint16_t)(four >> (16 * i))]++;
        }
        GS_UNROLLED
        for (size_t i = 0; i < 4; i++) {
            *places[i] = (uint16_t)(first + i);
        }
    }
}

static void list_by_key(uint16_t *order, const void *keys, size_t count, gs_frequent list,
                        size_t *counts, void *spare) {
    if (list.lookup == GS_ROUTE_COMPARING) {
        list_by_comparing(order, keys, count, list, counts, spare);
    } else {
        list_by_hashing(order, keys, count, list, counts, spare);
    }
}
