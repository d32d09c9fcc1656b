// Repeats an 8-byte pattern over a buffer, 16 bytes a store. That serves every element size.
#version 450
#extension GL_GOOGLE_include_directive : require

#define CONSTANTS gs_fill_constants
#include "lib/prelude.glsl"
#include "lib/memory.glsl"

void main() {
    uint first = group_id() * TILE + gl_LocalInvocationIndex;
    [[unroll]] for (uint i = 0; i < ITEMS; i++) {
        uint block = first + i * THREADS;
        if (block < args.blocks) {
            Block(advance(args.target, block, 16)).value = args.pattern.xyxy;
        }
    }
}
