// Radix selection. A search finds the two keys around one quantile of one row, a digit at a time
// from the top. Each round counts the next digit of the keys that match so far (histogram.glsl), and
// picks the one in which the wanted place falls (narrowing.glsl).
//
// radix_select.comp runs a whole search in one workgroup. Where that would leave the GPU idle, the
// workgroups of radix_count.comp share a round's counting, and radix_narrow.comp ends the round.

#include "lib/prelude.glsl"
#include "lib/memory.glsl"
#include "lib/items.glsl"
#include "lib/keys.glsl"

const uint DIGITS = 1 << GS_DIGIT_BITS;

struct Progress {
    uint64_t prefixes[2];
    uint places[2]; // Among the keys with each prefix.
    uint64_t weight;
};

// What a search keeps between dispatches: GS_SEARCH_SIZE bytes, which start at zero.
layout(buffer_reference, std430, buffer_reference_align = 16) buffer Search {
    Progress progress;
    uint counts[2 * DIGITS];
};

// Searches are numbered in the order of their results.
Search search_at(uint number) { return Search(advance(args.searches, number, GS_SEARCH_SIZE)); }

// The two keys share the first half until their prefixes part.
shared uint counts[2 * DIGITS];

// In the first round, this spare count is of the keys that stand for NaN or NaT.
const uint MISSING = DIGITS;

uint counts_in_use(uint64_t prefixes[2]) {
    return prefixes[0] == prefixes[1] ? MISSING + 1 : 2 * DIGITS;
}
