// Adds one stretch of a row to the counts of a search's round.
#version 450
#extension GL_GOOGLE_include_directive : require
#pragma no_baseline

#include "vulkan/ops/quantiles_constants.h"
#define CONSTANTS gs_search_constants
#include "select/radix.glsl"
#include "select/histogram.glsl"

const bool IS_FIRST_ROUND = WAYS == 0;

void main() {
    // Neighbouring groups read the same stretch for different quantiles, and so share a cache.
    uvec2 stretch = divide(group_id(), args.quantiles);
    uvec2 place = divide(stretch.x, ceil_div(args.row_length, GS_SEARCH_STRETCH));
    Search search = search_at(stretch.y * args.rows + place.x);
    uint64_t prefixes[2] = search.progress.prefixes;
    uint begin = place.y * GS_SEARCH_STRETCH;
    count_digits(place.x * args.row_length + begin, min(args.row_length - begin, GS_SEARCH_STRETCH),
                 IS_FIRST_ROUND, args.known_bits, prefixes);
    for (uint i = gl_LocalInvocationIndex; i < counts_in_use(prefixes); i += THREADS) {
        if (counts[i] != 0) {
            atomicAdd(search.counts[i], counts[i]);
        }
    }
}
