// Repeats an 8-byte pattern over a buffer, 16 bytes a store. That serves every element size.
#version 450
#extension GL_GOOGLE_include_directive : require

#include "prelude.glsl"
#include "memory.glsl"

layout(push_constant) uniform Fill {
    uint first_group;
    uint blocks;
    Address target;
    uvec2 pattern;
} fill;

void main() {
    uint first = (fill.first_group + gl_WorkGroupID.x) * TILE + gl_LocalInvocationIndex;
    [[unroll]] for (uint i = 0; i < ITEMS; i++) {
        uint block = first + i * THREADS;
        if (block < fill.blocks) {
            Block(advance(fill.target, block, 16)).value = fill.pattern.xyxy;
        }
    }
}
