// Ends the round of a search that radix_count.comp has counted. One workgroup serves one search.
#version 450
#extension GL_GOOGLE_include_directive : require
#pragma no_baseline

#include "vulkan/ops/quantiles_constants.h"
#define CONSTANTS gs_search_constants
#include "select/radix.glsl"
#include "select/narrowing.glsl"

void main() {
    uint thread = gl_LocalInvocationIndex;
    Search search = search_at(group_id());
    Progress before = search.progress;
    [[unroll]] for (uint i = 0; i < 2 * DIGITS; i += THREADS) {
        counts[i + thread] = search.counts[i + thread];
    }
    [[unroll]] for (uint i = 0; i < 2 * DIGITS; i += THREADS) {
        search.counts[i + thread] = 0;
    }
    memoryBarrierBuffer();
    barrier();
    if (thread == 0) {
        progress = before;
        if (args.known_bits == 0) {
            start_search(group_id());
        }
    }
    narrow(args.known_bits, before.prefixes);
    if (thread == 0) {
        search.progress = progress;
        if (args.known_bits + GS_DIGIT_BITS >= 8 * ELEMENT_SIZE) {
            finish_search(group_id());
        }
    }
}
