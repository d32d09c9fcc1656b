// Runs a whole search in one workgroup, whose later rounds may find the row in a cache.
#version 450
#extension GL_GOOGLE_include_directive : require
#pragma no_baseline

#include "vulkan/ops/quantiles_constants.h"
#define CONSTANTS gs_search_constants
#include "select/radix.glsl"
#include "select/histogram.glsl"
#include "select/narrowing.glsl"

void main() {
    // Neighbouring groups read the same row for different quantiles.
    uvec2 place = divide(group_id(), args.quantiles);
    uint number = place.y * args.rows + place.x;
    uint first = place.x * args.row_length;
    uint64_t prefixes[2] = uint64_t[](0, 0);
    count_digits(first, args.row_length, true, 0, prefixes);
    if (gl_LocalInvocationIndex == 0) {
        start_search(number);
    }
    narrow(0, prefixes);
    [[dont_unroll]] for (uint bits = GS_DIGIT_BITS; bits < 8 * ELEMENT_SIZE; bits += GS_DIGIT_BITS) {
        prefixes = progress.prefixes;
        count_digits(first, args.row_length, false, bits, prefixes);
        narrow(bits, prefixes);
    }
    if (gl_LocalInvocationIndex == 0) {
        finish_search(number);
    }
}
