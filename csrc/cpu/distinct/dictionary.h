// A hash table of the distinct bit patterns in a stretch of a row. They are numbered in the order
// in which they first occur.
#pragma once

#include "cpu/rows/matrix.h"

typedef struct gs_entry {
    uint64_t bits;
    uint32_t count; // Zero in an empty slot.
    uint32_t number;
} gs_entry;

// A dictionary that is all zeros is empty.
typedef struct gs_dictionary {
    gs_entry *slots;
    unsigned slot_bits;
    size_t size;
    size_t *first_indices; // Where each entry first occurs in the row, by its number.
    size_t spare_probes;   // A budget for collisions, to which each element adds.
} gs_dictionary;

enum {
    GS_DICTIONARY_BATCH = 256
};

// Adds a batch of the row, and writes each element's number. It gives up, returning false, for want
// of memory or if the elements collide so often that they would take more than linear time.
bool gs_dictionary_add(gs_dictionary *d, gs_matrix row, size_t begin, size_t count,
                       uint64_t *numbers);

void gs_dictionary_free(gs_dictionary *d);
