// What the kernels know about the repeats in a row: a sample's hints, and exact counts.
#pragma once

#include "system/arithmetic.h"

#include <stdbool.h>

enum {
    GS_MAX_FREQUENT = 32,
    GS_MIN_TALLY_SLOTS = 512,
    GS_KEYS_PER_SLOT = 3,
};

typedef struct gs_sample {
    size_t likely_distinct; // In the whole row.
    bool favours_comparing; // The frequent keys should be taken out before any is hashed.
    size_t frequent_copies; // In the sample.
    size_t frequent_count;
    int64_t frequent[GS_MAX_FREQUENT]; // Rising.
} gs_sample;

// A hash table of counts. The caller sets the first two fields, and zeroes the others.
typedef struct gs_tally {
    void *room; // For GS_KEYS_PER_SLOT keys a slot.
    unsigned slot_bits;
    size_t distinct; // At most a quarter of the slots, unless the table is overloaded.
    size_t counted;  // Must fit the width of a key.
    size_t probes;   // Past a key's home slot.
} gs_tally;

// Enough to hold 4 to 8 equal pairs, if the row has this many distinct keys.
static inline size_t gs_sample_size(size_t distinct) {
    const unsigned bits = gs_bit_width(distinct);
    return (size_t)(bits % 2 ? 4 : 3) << (bits / 2);
}

// Anywhere within the ith stretch, since even steps through a periodic row would find no repeats.
static inline size_t gs_sample_position(size_t i, size_t spacing) {
    const uint64_t fraction = (i * i * i * UINT64_C(0x9E3779B97F4A7C15)) >> 48;
    return (i * spacing) + ((fraction * spacing) >> 16);
}
