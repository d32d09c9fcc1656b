// Turns a ragged array's offsets into a span for each row. Later kernels read only those, and each
// lies within the array, whatever the offsets are or become. One thread serves one row.
#version 450
#extension GL_GOOGLE_include_directive : require

#include "vulkan/sort/segments_constants.h"
#define CONSTANTS gs_spans_constants
#include "lib/prelude.glsl"
#include "lib/memory.glsl"

// The offset, or ~0u if it is negative or has more than 32 bits.
uint load_offset(uint number) {
    Bits bits = load_element(args.offsets, number, ELEMENT_SIZE);
    if (ELEMENT_SIZE == 8) {
        return bits.y == 0 ? bits.x : ~0u;
    }
    return args.is_signed != 0 && int(bits.y) < 0 ? ~0u : bits.y >> (32 - 8 * ELEMENT_SIZE);
}

void main() {
    uint row = group_id() * THREADS + gl_LocalInvocationIndex;
    if (row < args.rows) {
        uint begin = load_offset(row);
        uint end = load_offset(row + 1);
        bool is_valid = begin <= end && end <= args.total && (row > 0 || begin == 0) &&
                        (row + 1 < args.rows || end == args.total);
        span_at(args.spans, row).value = uvec2(begin, is_valid ? end - begin : GS_BAD_LENGTH);
    }
}
