// Builds the next level of the tree of moments. One thread serves one node.
#version 450
#extension GL_GOOGLE_include_directive : require
#pragma no_baseline

#include "vulkan/ops/sigma_clipping_constants.h"
#define CONSTANTS gs_clipping_constants
#include "lib/prelude.glsl"
#include "lib/memory.glsl"
#include "ops/moment_tree.glsl"

void main() {
    uint number = group_id() * THREADS + gl_LocalInvocationIndex;
    uint level = args.levels + 1;
    uint size = node_length(level);
    if (number >= element_count() / size) {
        return;
    }
    // Ragged rows count as one equal row here.
    uint first = number * size;
    uvec2 place = divide(first, args.sorted.row_length);
    if (size <= args.sorted.row_length - place.y) {
        gs_number_row numbers = gs_number_row(equal_row_at(place.x), Table(args.table).rule.source);
        node_at(level, number).moments = gs_moments_in(gs_clipped_row(numbers, first - place.y),
                                                       gs_interval(place.y, place.y + size));
    }
}
