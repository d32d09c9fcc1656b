// Builds one level of the tree of ties.glsl. Each thread serves 32 places, or 32 words of the
// level, and leaves their total in the next level.
#version 450
#extension GL_GOOGLE_include_directive : require

#include "vulkan/ops/ranks_constants.h"
#define CONSTANTS gs_tie_tree_constants
#include "ops/ties.glsl"

// A row's first element may equal the last of the row before. That does no harm, since a dense rank
// counts only the groups that start after its row's first place.
uint mark_groups(uint first) {
    uint marks = 0;
    Bits previous = Bits(0);
    for (uint place = max(first, 1) - 1; place < min(first + 32, args.count); place++) {
        uvec2 at = divide(place, args.sorted.row_length);
        Bits key = key_at(equal_row_at(at.x), at.y);
        marks |= uint(place >= first && !key_equal(key, previous)) << place % 32;
        previous = key;
    }
    word_at(args.tree, first / 32).value = marks;
    return bitCount(marks);
}

uint scan_words(uint first) {
    uint total = 0;
    for (uint i = first; i < min(first + 32, args.level_size); i++) {
        uint own = word_at(args.tree, args.level + i).value;
        word_at(args.tree, args.level + i).value = total;
        total += own;
    }
    return total;
}

void main() {
    uint number = group_id() * THREADS + gl_LocalInvocationIndex;
    uint groups = ceil_div(args.level_size, 32);
    if (number < groups) {
        bool marks = args.level == 0;
        word_at(args.tree, (marks ? groups : args.level + args.level_size) + number).value =
            marks ? mark_groups(32 * number) : scan_words(32 * number);
    }
}
