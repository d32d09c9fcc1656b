// Finds each query's position in its sorted row, by a binary search with no branch on a key.
//
// A warp's threads probe unrelated addresses, which global memory serves slowly. So where a row has
// many queries, a workgroup first copies evenly spaced keys of it to a table in shared memory, and
// then serves a long share of the queries. Each goes through the table to the gap between two of
// those keys. It goes on through that gap's part of a B-tree, if search_tree.comp has built one,
// and otherwise bisects the gap in the row itself, which takes about twice as many loads.
//
// WAYS is the most gaps that the table can tell apart. If it is 1 there is no table, and each
// thread serves one query of any row.
#version 450
#extension GL_GOOGLE_include_directive : require

#include "vulkan/ops/searchsorted_constants.h"
#define CONSTANTS gs_searchsorted_constants
#include "lib/prelude.glsl"
#include "lib/memory.glsl"
#include "lib/items.glsl"
#include "lib/keys.glsl"
#include "ops/search_rows.glsl"

// A binary tree in Eytzinger's layout: node 1 is the root, and node i has children 2i and 2i + 1.
// Each level is contiguous, so the threads' probes spread over the banks.
shared uint high_words[WAYS];
shared uint low_words[WIDE_KEYS ? WAYS : 1];

// The table holds the last key of every `spacing`. Past the row it holds padding, which is below no
// query, so a search never goes there.
void fill_table(Row row, uint spacing) {
    for (uint node = 1 + gl_LocalInvocationIndex; node < 1u << args.table_levels; node += THREADS) {
        uint depth = findMSB(node);
        uint in_order = (2 * (node - (1u << depth)) + 1) << (args.table_levels - 1 - depth);
        Bits key = PADDING.key;
        if (in_order <= row.size / spacing) {
            key = key_at(row, in_order * spacing - 1);
        }
        high_words[node] = key.y;
        if (WIDE_KEYS) {
            low_words[node] = key.x;
        }
    }
    barrier();
}

Bits table_key(uint node) { return Bits(WIDE_KEYS ? low_words[node] : 0, high_words[node]); }

uint keys_below(uvec4 node, Bits bound) {
    if (WIDE_KEYS) {
        return uint(key_less(node.xy, bound)) + uint(key_less(node.zw, bound));
    }
    uvec4 below = uvec4(lessThan(node, uvec4(bound.y)));
    return below.x + below.y + below.z + below.w;
}

// These two turn the number of each query's gap into its rank.

void descend_tree(Row row, Bits bounds[ITEMS], inout uint ranks[ITEMS]) {
    uint level = row.tree;
    uint gaps = gaps_per_row();
    for (uint width = 1; width < args.tree_gap; level += gaps * width, width *= FAN_OUT) {
        [[unroll]] for (uint i = 0; i < ITEMS; i++) {
            uvec4 node = Block(advance(args.tree, level + ranks[i], GS_NODE_SIZE)).value;
            ranks[i] = ranks[i] * FAN_OUT + keys_below(node, bounds[i]);
        }
    }
}

void bisect(Row row, uint spacing, Bits bounds[ITEMS], inout uint ranks[ITEMS]) {
    [[unroll]] for (uint i = 0; i < ITEMS; i++) {
        ranks[i] *= spacing;
    }
    // The answer is one of the `choices` ranks from the present one.
    for (uint choices = spacing; choices > 1; choices -= choices / 2) {
        [[unroll]] for (uint i = 0; i < ITEMS; i++) {
            uint next = ranks[i] + min(choices / 2, row.size - ranks[i]);
            ranks[i] = key_less(key_at(row, next - 1), bounds[i]) ? next : ranks[i];
        }
    }
}

// Serves ITEMS queries, THREADS apart from `first`, but none from `end` on. They take each step
// together, so that their loads overlap.
void search(Row row, uint spacing, uint first, uint end) {
    // The keys up to a query are those below the next greater key. The greatest key has no such
    // key, so its bound wraps around to 0.
    Bits bounds[ITEMS];
    uint ranks[ITEMS];
    bool is_right = (args.options & GS_RIGHT_SIDE) != 0;
    Bits increment = WIDE_KEYS ? Bits(is_right, 0) : Bits(0, is_right);
    [[unroll]] for (uint i = 0; i < ITEMS; i++) {
        uint position = row.queries + min(first + i * THREADS, end - 1) * args.query_inner;
        bounds[i] = key_add(encode(load_element(args.queries, position, ELEMENT_SIZE)), increment);
        ranks[i] = 1;
    }
    for (uint level = 0; WAYS > 1 && level < args.table_levels; level++) {
        [[unroll]] for (uint i = 0; i < ITEMS; i++) {
            ranks[i] = 2 * ranks[i] + uint(key_less(table_key(ranks[i]), bounds[i]));
        }
    }
    [[unroll]] for (uint i = 0; i < ITEMS; i++) {
        ranks[i] -= 1u << args.table_levels;
    }
    if (WAYS > 1 && !is_null(args.tree)) {
        descend_tree(row, bounds, ranks);
    } else {
        bisect(row, spacing, bounds, ranks);
    }
    [[unroll]] for (uint i = 0; i < ITEMS; i++) {
        bool wrapped = is_right && key_equal(bounds[i], Bits(0));
        uint position = row.begin + (wrapped ? row.size : ranks[i]);
        position = (args.options & GS_FROM_END) != 0 ? args.sorted_length - position : position;
        uint query = first + i * THREADS;
        if (query < end) {
            store(advance(args.positions, row.positions + query * args.inner, 8), 8,
                  index_bits(position, 8));
        }
    }
}

void main() {
    if (WAYS == 1) {
        uint number = group_id() * THREADS + gl_LocalInvocationIndex;
        if (number < args.count) {
            uvec2 by_inner = divide(number, args.inner);
            uvec2 by_length = divide(by_inner.x, args.query_length);
            Row row = find_row(by_length.x * args.inner + by_inner.y);
            search(row, row.size + 1, by_length.y, by_length.y + 1);
        }
        return;
    }
    uint share = max(GS_QUERIES_PER_ENTRY << args.table_levels, TILE);
    uvec2 row_and_share = divide(group_id(), ceil_div(args.query_length, share));
    Row row = find_row(row_and_share.x);
    uint spacing = is_null(args.tree) ? (row.size >> args.table_levels) + 1 : args.tree_gap;
    fill_table(row, spacing);
    uint begin = row_and_share.y * share;
    uint end = min(begin + share, args.query_length);
    for (uint first = begin + gl_LocalInvocationIndex; first < end; first += TILE) {
        search(row, spacing, first, end);
    }
}
