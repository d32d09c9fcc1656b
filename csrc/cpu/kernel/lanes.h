// Counting with vectors.
#pragma once

// A vector with C's operators: a comparison gives -1 in each lane where it holds.
// Any key's address will do for one.
typedef key lanes GS_VECTOR(sizeof(vec), sizeof(key));

// Of a comparison's result, which has one bit for each lane.
static inline size_t count_lanes(unsigned bits) {
    return LANES == 1 ? bits : (size_t)GS_POPCOUNT(bits);
}
