// The distinct patterns of bits in a stretch of a row, numbered as they first occur: a hash table.
#pragma once

#include "cpu/rows/matrix.h"

typedef struct gs_entry {
    uint64_t bits;
    uint32_t count; // Zero in an empty slot.
    uint32_t number;
} gs_entry;

// The caller zeroes it.
typedef struct gs_dictionary {
    gs_entry *slots;
    unsigned slot_bits;
    size_t size;
    size_t *firsts; // The position of each, by number.
    size_t spare_probes;
} gs_dictionary;

enum {
    GS_DICTIONARY_BATCH = 256
};

// Adds a batch of the row, and writes each element's number. It gives up, returning false, for want
// of memory or if the elements collide so often that they would take more than linear time.
bool gs_dictionary_add(gs_dictionary *d, gs_matrix row, size_t begin, size_t count,
                       uint64_t *numbers);

void gs_dictionary_free(gs_dictionary *d);
