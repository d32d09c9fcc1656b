// Copies the first elements of each ragged row, end to end. One thread serves one element.
#version 450
#extension GL_GOOGLE_include_directive : require

#include "vulkan/sort/segments_constants.h"
#define CONSTANTS gs_heads_constants
#include "lib/prelude.glsl"
#include "lib/memory.glsl"

uint kept_offset(uint row) { return Word(advance(args.kept_offsets, row, 8)).value; }

void main() {
    uint position = group_id() * THREADS + gl_LocalInvocationIndex;
    if (position >= args.count) {
        return;
    }
    uint row = 0;
    for (uint step = 1u << findMSB(args.rows); step > 0; step /= 2) {
        uint probe = min(row + step, args.rows - 1);
        row = kept_offset(probe) <= position ? probe : row;
    }
    uvec2 span = span_at(args.spans, row).value;
    uint element = position - kept_offset(row);
    if (element < span.y) {
        store(advance(args.target, position, ELEMENT_SIZE), ELEMENT_SIZE,
              load_element(args.source, span.x + element, ELEMENT_SIZE));
    }
}
