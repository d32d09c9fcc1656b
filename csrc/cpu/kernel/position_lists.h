// Lists a chunk's positions, frequent key by frequent key.
#pragma once

#include "cpu/kernel/frequent.h"
#include "cpu/simd/set_bits.h"

// Writes eight positions for each byte, however few of them count, so no branch depends on a key.
GS_SPECIALIZED uint16_t *list_positions(uint16_t *restrict order, uint64_t bits, size_t start) {
    GS_UNROLLED
    for (size_t i = 0; i < SPAN; i += 8, bits >>= 8) {
        const uint8_t *restrict positions = (const uint8_t *)&set_bits[bits & UINT8_MAX];
        GS_UNROLLED_BY(1)
        for (size_t j = 0; j < 8; j++) {
            order[j] = (uint16_t)(start + i + positions[j]);
        }
        order += GS_POPCOUNT(bits & UINT8_MAX);
    }
    return order;
}

static void group_by_comparing(uint16_t *order, const key *keys, size_t count, gs_frequent list,
                               size_t *copies, uint64_t *others) {
    mark_all(others, count);
    for (size_t i = 0; i <= list.count; i++) {
        const uint16_t *first = order;
        for (size_t start = 0; start < count; start += SPAN) {
            const uint64_t bits = i < list.count
                                      ? claim(others, keys, start, ((const key *)list.keys)[i])
                                      : others[start / SPAN];
            order = bits ? list_positions(order, bits, start) : order;
        }
        copies[i] = (size_t)(order - first);
    }
}

// Entries are read four at a time, for the reason that count_slots gives.
static void group_by_hashing(uint16_t *order, const key *keys, size_t count, gs_frequent list,
                             size_t *copies, uint16_t *entries) {
    for (size_t i = 0; i < count; i++) {
        const size_t entry = list.slots[gs_slot_of(keys[i], list.slot_bits)];
        const size_t missed = -(size_t)(((const key *)list.keys)[entry] != keys[i]);
        entries[i] = (uint16_t)(entry + (missed & (list.count - entry)));
    }
    // Those past the end count as unlisted, so they spill.
    gs_store_bits(entries + count, 8, list.count * (UINT64_MAX / UINT16_MAX));
    memset(copies, 0, (list.count + 1) * sizeof *copies);
    for (size_t first = 0; first < count; first += 4) {
        const uint64_t four = gs_load_bits(entries + first, 8);
        GS_UNROLLED
        for (size_t i = 0; i < 4; i++) {
            copies[(uint16_t)(four >> (16 * i))]++;
        }
    }
    copies[list.count] -= gs_round_up(count, 4) - count;
    uint16_t *next[GS_MAX_GROUPED + 1];
    for (size_t i = 0; i <= list.count; order += copies[i++]) {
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

static void group_frequent(uint16_t *order, const void *keys, size_t count, gs_frequent list,
                           size_t *copies, void *spare) {
    if (list.lookup == GS_ROUTE_COMPARING) {
        group_by_comparing(order, keys, count, list, copies, spare);
    } else {
        group_by_hashing(order, keys, count, list, copies, spare);
    }
}
