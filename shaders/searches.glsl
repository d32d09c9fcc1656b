// Radix selection. A search finds the two keys around one quantile of one row, a digit at a time
// from the top: digits.comp counts the next digit of the keys that match so far, and select.comp
// picks the one in which the wanted place falls. The two keys share their counts until they part.

#include "prelude.glsl"
#include "memory.glsl"
#include "items.glsl"
#include "keys.glsl"

const uint DIGITS = 1 << GS_DIGIT_BITS;

// GS_SEARCH_SIZE bytes, which start at zero.
layout(buffer_reference, std430, buffer_reference_align = 16) buffer Search {
    uint64_t prefixes[2];
    uint places[2]; // Among the keys with each prefix.
    uint64_t weight;
    uint counts[2 * DIGITS];
};

// In the first round, this spare count is of the keys that stand for NaN or NaT.
const uint MISSING = DIGITS;

// They come in the order of their results.
Search search_at(uint number) { return Search(advance(args.searches, number, GS_SEARCH_SIZE)); }
