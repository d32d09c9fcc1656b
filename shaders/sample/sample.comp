// Draws a random sample from each row. One thread serves one element of it.
#version 450
#extension GL_GOOGLE_include_directive : require
#pragma no_baseline

#include "vulkan/sort/sample_constants.h"
#define CONSTANTS gs_sample_constants
#include "lib/prelude.glsl"
#include "lib/memory.glsl"
#include "sample/sampling.glsl"

void main() {
    uint number = group_id() * THREADS + gl_LocalInvocationIndex;
    if (number < args.count) {
        uvec2 by_row = divide(number, args.sampling.per_row);
        uint position = by_row.x * args.row_length + sampled_position(args.sampling, by_row.y);
        store(advance(args.target, number, ELEMENT_SIZE), ELEMENT_SIZE,
              load_element(args.source, position, ELEMENT_SIZE));
    }
}
