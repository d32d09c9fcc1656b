// Dictionary encoding of a long row whose elements repeat.
//
// An argsort of such a row would follow every index to memory and back. Instead, each thread lists
// the distinct elements of its part of the row in a hash table, and only those lists are sorted.
// The caller then chooses a code for each distinct value, and every element receives its code.
#pragma once

#include "cpu/rows/matrix.h"

// All the elements of a row that are equal to one another. Zeros of either sign are, and so are
// NaNs. Elements are given as their bits, in the host's byte order.
typedef struct gs_distinct_value {
    size_t number; // Among the distinct values, in sorted order.
    size_t before; // How many of the row's elements precede it in that order.
    size_t count;
    size_t first_index;     // Where it first occurs,
    uint64_t element;       // and the element there.
    uint64_t last_in_order; // The same for the last of all the values, which may be NaN.
} gs_distinct_value;

typedef struct gs_encoding {
    gs_matrix row;
    bool descending;
    // Returns the value's code. It is called in sorted order, on the calling thread.
    uint64_t (*code_for)(void *context, const gs_distinct_value *value);
    void *context;
    gs_matrix codes; // Optional: 8 bytes for each element of the row.
    gs_cancel *cancel;
} gs_encoding;

// Sets `is_done` unless the caller has to sort the row after all, because it is short, or has too
// few repeats, or the tables find no memory. Then `code_for` has not been called, but `codes` may
// have been overwritten.
gs_status gs_try_to_encode(const gs_encoding *encoding, bool *is_done);
