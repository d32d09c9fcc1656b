// Puts each row's elements in the order that its indices give. One thread serves one element.
#version 450
#extension GL_GOOGLE_include_directive : require

#include "prelude.glsl"
#include "memory.glsl"
#include "pass.glsl"

void main() {
    uint position = group_id() * THREADS + gl_LocalInvocationIndex;
    if (position < pass.rows * pass.source_length) {
        uint element = position / pass.source_inner % pass.source_length;
        uint index = min(load_element(pass.source_indices, position, 4).y, pass.source_length - 1);
        uint source = position + (index - element) * pass.source_inner;
        store(advance(pass.target_keys, position, ELEMENT_SIZE), ELEMENT_SIZE,
              load_element(pass.source_keys, source, ELEMENT_SIZE));
    }
}
