// What a window finds beyond the ends of an axis. This file is both C and GLSL.
// Shaders count in 32 bits, which every device has.
#ifdef VULKAN
#define GS_BORDER_FUNCTION
#define gs_border uint
#define gs_coordinate int
#else
#pragma once
#include <stdint.h>
#define GS_BORDER_FUNCTION static inline
typedef uint32_t gs_border;
typedef int64_t gs_coordinate;
#endif

// The values of gs_border, which GLSL cannot read from an enum. The axis holds a b c d.
#define GS_BORDER_REFLECT 0  // d c b a | a b c d | d c b a
#define GS_BORDER_MIRROR 1   //   d c b | a b c d | c b a
#define GS_BORDER_NEAREST 2  // a a a a | a b c d | d d d d
#define GS_BORDER_WRAP 3     // a b c d | a b c d | a b c d
#define GS_BORDER_CONSTANT 4 // k k k k | a b c d | k k k k
#define GS_BORDER_CUT_OFF 5  // Nothing: the window has fewer cells there.

// The index of the element that stands at `position`, which may lie any distance outside an axis
// of `length` elements. It is -1 where the border repeats no element.
GS_BORDER_FUNCTION gs_coordinate gs_border_source(gs_border border, gs_coordinate position,
                                                  gs_coordinate length) {
    if (position >= 0 && position < length) {
        return position;
    }
    if (border >= GS_BORDER_CONSTANT) {
        return -1;
    }
    if (border == GS_BORDER_NEAREST || length == 1) {
        return position < 0 ? 0 : length - 1;
    }
    // GLSL leaves the remainder of a negative number undefined, so each case avoids one.
    if (border == GS_BORDER_WRAP) {
        return position < 0 ? length - 1 - ((-1 - position) % length) : position % length;
    }
    // The axis is repeated forwards and backwards in turn.
    const gs_coordinate repeated = border == GS_BORDER_REFLECT ? 1 : 0; // Whether ends come twice.
    const gs_coordinate sweep = length - 1 + repeated;
    const gs_coordinate away = position < 0 ? -position - repeated : position;
    return away / sweep % 2 == 0 ? away % sweep : length - 1 - (away % sweep);
}
