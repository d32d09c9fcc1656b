// Builds the search trees that search_rows.glsl describes. One thread fills one node.
#version 450
#extension GL_GOOGLE_include_directive : require

#include "vulkan/ops/searchsorted_constants.h"
#define CONSTANTS gs_searchsorted_constants
#include "lib/prelude.glsl"
#include "lib/memory.glsl"
#include "lib/items.glsl"
#include "lib/keys.glsl"
#include "ops/search_rows.glsl"

void main() {
    uint number = group_id() * THREADS + gl_LocalInvocationIndex;
    uvec2 row_and_node = divide(number, nodes_per_row());
    if (row_and_node.x >= args.count / args.query_length) {
        return;
    }
    Row row = find_row(row_and_node.x);
    // Finds the node's place within its level, and how many ranks each of its children covers.
    uint node = row_and_node.y;
    uint stretch = args.tree_gap / FAN_OUT;
    for (uint width = gaps_per_row(); node >= width; width *= FAN_OUT) {
        node -= width;
        stretch /= FAN_OUT;
    }
    uvec4 words;
    [[unroll]] for (uint i = 0; i < NODE_KEYS; i++) {
        uint rank = (node * FAN_OUT + i + 1) * stretch - 1;
        Bits key = PADDING.key;
        if (rank < row.size) {
            key = key_at(row, rank);
        }
        if (WIDE_KEYS) {
            words[2 * i % 4] = key.x;
            words[2 * i % 4 + 1] = key.y;
        } else {
            words[i] = key.y;
        }
    }
    Block(advance(args.tree, number, GS_NODE_SIZE)).value = words;
}
