// What a window finds beyond the ends of an axis. This file is both C and GLSL.
#ifndef VULKAN
#pragma once
#endif
#include "common/format.h"

// The values of gs_border, which GLSL cannot read from an enum. The axis holds a b c d.
#define GS_BORDER_REFLECT 0  // d c b a | a b c d | d c b a
#define GS_BORDER_MIRROR 1   //   d c b | a b c d | c b a
#define GS_BORDER_NEAREST 2  // a a a a | a b c d | d d d d
#define GS_BORDER_WRAP 3     // a b c d | a b c d | a b c d
#define GS_BORDER_CONSTANT 4 // k k k k | a b c d | k k k k
#define GS_BORDER_CUT_OFF 5  // Nothing: the window has fewer cells there.

// The index of the element that stands at `position`, which may lie any distance outside an axis
// of `length` elements. It is -1 where the border repeats no element.
GS_SHARED int64_t gs_border_source(uint32_t border, int64_t position, int64_t length) {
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
    const int64_t repeated = border == GS_BORDER_REFLECT ? 1 : 0; // Whether an end comes twice.
    const int64_t period = 2 * (length - 1 + repeated);
    const int64_t phase = (position < 0 ? -position - repeated : position) % period;
    return phase < length ? phase : period - repeated - phase;
}
