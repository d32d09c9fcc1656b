// The moments of any interval of a sorted row, from a tree of sums.
//
// The elements of all rows are numbered one row after another. Node i of level L has the moments of
// the 16^L elements from i * 16^L, and the levels lie end to end from level 1. So an interval is at
// most 30 nodes or elements on each level. A node that spans two rows, or holds a NaN or an
// infinity, is meaningless, but it lies within no interval that is asked for.

#include "ops/number_rows.glsl"
#include "ops/clipping_rule.h"
#include "ops/moments.h"

// As the host uploads it.
layout(buffer_reference, std430, buffer_reference_align = 8) buffer Table {
    uint unsettled_pass; // The latest dispatch after which some row could take another round.
    gs_clipping_rule rule;
};

layout(buffer_reference, std430, buffer_reference_align = 8) buffer Node { gs_moments moments; };

struct gs_clipped_row {
    gs_number_row numbers;
    uint first; // The number of its first element.
};

uint element_count() {
    return args.sorted.row_length * (is_null(args.sorted.offsets) ? args.sorted.rows : 1);
}

uint node_length(uint level) { return 1u << (GS_MOMENT_TREE_BITS * level); }

Node node_at(uint level, uint number) {
    for (uint lower = 1; lower < level; lower++) {
        number += element_count() / node_length(lower);
    }
    return Node(advance(args.tree, number, 32));
}

gs_moments gs_moments_in(gs_clipped_row row, gs_interval interval) {
    uint position = uint(interval.begin);
    uint end = uint(interval.end);
    gs_moments moments = gs_start_moments(gs_number_at(row.numbers, position),
                                          gs_number_at(row.numbers,
                                                       position + (end - position) / 2),
                                          gs_number_at(row.numbers, end - 1));
    while (position < end) {
        // Take the largest node that starts here and ends within the interval.
        uint number = row.first + position;
        uint bits = min(findLSB(number | 1u << 31), findMSB(end - position));
        uint level = min(bits / GS_MOMENT_TREE_BITS, args.levels);
        if (level == 0) {
            moments = gs_add_number(moments, gs_number_at(row.numbers, position));
        } else {
            Node node = node_at(level, number >> (GS_MOMENT_TREE_BITS * level));
            moments = gs_add_moments(moments, node.moments, node_length(level));
        }
        position += node_length(level);
    }
    return moments;
}
