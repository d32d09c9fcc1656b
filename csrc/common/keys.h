// Maps a dtype and a direction onto unsigned keys that sort in ascending order, NaN and NaT last.
// Both backends use this one mapping, so they agree bit for bit.
#pragma once

#include "common/format.h"
#include "gpusort.h"

// Elements narrower than the key sit in its high bits. All arithmetic wraps at the key's width:
//
//     encode:  key = (element ^ flip ^ (element's top bit ? negative_flip : 0)) - bias
//     decode:  t = (key + bias) ^ flip;  element = t ^ (t's top bit ? negative_flip : 0)
//     fold:    key == high_zero ? low_zero : min(key, first_nan)
//
// Folding gives elements that compare equal the same key, as a stable order needs. It loses the
// bits of floats whose folded key is `low_zero` or `first_nan`, and changes no other dtype.
typedef struct gs_key_map {
    uint64_t flip;
    uint64_t negative_flip;
    uint64_t bias;
    uint64_t low_zero;
    uint64_t high_zero;
    uint64_t first_nan;
} gs_key_map;

static inline bool gs_is_float(gs_dtype dtype) {
    return dtype.kind == GS_FLOAT || dtype.kind == GS_BFLOAT;
}

// Of a float: the bits below its exponent.
unsigned gs_fraction_bits(gs_dtype dtype);

gs_format gs_format_of(gs_dtype dtype);

// `key_size` is in bytes and at least the dtype's size.
gs_key_map gs_key_map_for(gs_dtype dtype, bool descending, size_t key_size);
