// Finds each query's position in its sorted row, by a binary search with no branch on a key.
//
// A warp's threads probe unrelated addresses, which global memory serves slowly. So where a row has
// many queries, a workgroup first copies evenly spaced keys of it to a table in shared memory, and
// then serves a long share of the queries. Each goes through the table to the gap between two of
// those keys, and bisects only that gap in global memory.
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

// A binary tree in Eytzinger's layout: node 1 is the root, and node i has children 2i and 2i + 1.
// Each level is contiguous, so the threads' probes spread over the banks.
shared uint high_words[WAYS];
shared uint low_words[WIDE_KEYS ? WAYS : 1];

// Where one row starts in each array, in elements, and the part of it that is searched.
struct Row {
    uint sorted;
    uint queries;
    uint positions;
    uint begin;
    uint size;
};

uint read_limit(uint sorted_row, uint which) {
    uint position = position_of(sorted_row, which, 2, args.sorted_inner);
    return min(Word(advance(args.limits, position, 8)).value, args.sorted_length);
}

// Rows are numbered as in the output.
Row find_row(uint number) {
    uvec2 rows = uvec2(args.axis_count == 0 ? number : 0); // Of the sorted array and the queries.
    for (uint i = 0, rest = number; i < args.axis_count; i++) {
        uvec4 axis = Block(advance(args.axes, i, 4 * GS_BROADCAST_WORDS)).value;
        rows += rest % axis.x * axis.yz;
        rest /= axis.x;
    }
    uint begin = 0;
    uint end = args.sorted_length;
    if (!is_null(args.limits)) {
        end = read_limit(rows.x, 1);
        begin = min(read_limit(rows.x, 0), end);
    }
    return Row(position_of(rows.x, 0, args.sorted_length, args.sorted_inner),
               position_of(rows.y, 0, args.query_length, args.query_inner),
               position_of(number, 0, args.query_length, args.inner), begin, end - begin);
}

// An index that is out of range reads the row's last element.
uint index_in_sorter(uint position) {
    Bits bits = load_element(args.sorter, position, args.sorter_size);
    uint index = args.sorter_size == 8 ? bits.x : bits.y >> (32 - 8 * args.sorter_size);
    return min(index, args.sorted_length - 1);
}

Bits key_at(Row row, uint rank) {
    uint position = row.sorted + (row.begin + rank) * args.sorted_inner;
    [[dont_flatten]] if (!is_null(args.sorter)) {
        position = row.sorted + index_in_sorter(position) * args.sorted_inner;
    }
    return encode(load_element(args.sorted, position, ELEMENT_SIZE));
}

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

// Serves ITEMS queries, THREADS apart from `first`, but none from `end` on. They take each step
// together, so that their loads overlap.
void search(Row row, uint spacing, uint first, uint end) {
    // The keys up to a query are those below the next greater key. The greatest key has no such
    // key, so its bound wraps around to 0.
    Bits bounds[ITEMS];
    uint ranks[ITEMS];
    Bits increment = WIDE_KEYS ? Bits(args.is_right, 0) : Bits(0, args.is_right);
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
        ranks[i] = (ranks[i] - (1u << args.table_levels)) * spacing;
    }
    // The answer is one of the `choices` ranks from the present one.
    for (uint choices = spacing; choices > 1; choices -= choices / 2) {
        [[unroll]] for (uint i = 0; i < ITEMS; i++) {
            uint next = ranks[i] + min(choices / 2, row.size - ranks[i]);
            ranks[i] = key_less(key_at(row, next - 1), bounds[i]) ? next : ranks[i];
        }
    }
    [[unroll]] for (uint i = 0; i < ITEMS; i++) {
        bool wrapped = args.is_right != 0 && key_equal(bounds[i], Bits(0));
        uint position = row.begin + (wrapped ? row.size : ranks[i]);
        position = args.counts_from_end != 0 ? args.sorted_length - position : position;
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
    uvec2 row_and_share = divide(group_id(), ceil_div(args.query_length, args.share));
    Row row = find_row(row_and_share.x);
    uint spacing = (row.size >> args.table_levels) + 1;
    fill_table(row, spacing);
    uint begin = row_and_share.y * args.share;
    uint end = min(begin + args.share, args.query_length);
    for (uint first = begin + gl_LocalInvocationIndex; first < end; first += TILE) {
        search(row, spacing, first, end);
    }
}
