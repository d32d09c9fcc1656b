// Puts each row's elements in the order that its indices give. One thread serves one element.
#version 450
#extension GL_GOOGLE_include_directive : require

#include "vulkan/ops/copy_constants.h"
#define CONSTANTS gs_gather_constants
#include "lib/prelude.glsl"
#include "lib/memory.glsl"

void main() {
    uint position = group_id() * THREADS + gl_LocalInvocationIndex;
    if (position < args.count) {
        uint element = position / args.inner % args.row_length;
        uint index = Word(advance(args.indices, position, args.index_size)).value;
        uint source = position + (min(index, args.row_length - 1) - element) * args.inner;
        store(advance(args.target, position, ELEMENT_SIZE), ELEMENT_SIZE,
              load_element(args.source, source, ELEMENT_SIZE));
    }
}
