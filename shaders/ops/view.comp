// Copies a strided view of one array into another, in C order. One thread serves one element.
#version 450
#extension GL_GOOGLE_include_directive : require

#include "vulkan/ops/copy_constants.h"
#define CONSTANTS gs_view_constants
#include "lib/prelude.glsl"
#include "lib/memory.glsl"

void main() {
    uint number = group_id() * THREADS + gl_LocalInvocationIndex;
    if (number < args.count) {
        uint position = 0;
        uint left = number;
        for (uint axis = args.ndim; axis-- > 0; left /= args.shape[axis]) {
            position += left % args.shape[axis] * args.strides[axis];
        }
        store(advance(args.target, number, ELEMENT_SIZE), ELEMENT_SIZE,
              load_element(args.source, args.start + position, ELEMENT_SIZE));
    }
}
