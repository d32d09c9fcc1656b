// Counts the keys of one stretch of a row that lie below its cut, and those that tie with it.
#version 450
#extension GL_GOOGLE_include_directive : require

#include "vulkan/select/select_constants.h"
#define CONSTANTS gs_keep_constants
#include "select/candidates.glsl"
#include "select/stored_search.glsl"
#include "select/cut.glsl"
#include "lib/scan.glsl"

void main() {
    uint thread = thread_in_lane_order();
    uvec2 by_row = divide(group_id(), ceil_div(most_candidates(), args.stretch));
    Row row = row_at(by_row.x);
    Cut cut = cut_of(search_at(row.number).value);
    uint begin = by_row.y * args.stretch;
    uint end = min(begin + args.stretch, row.candidates);
    uvec2 own = uvec2(0);
    [[dont_unroll]] for (uint first = begin; first < end; first += TILE) {
        load_tile(thread, row, first, end, Bits(0));
        own += bitCount(classify_tile(cut));
    }
    uint below = scan(own.x).total;
    barrier();
    uint ties = scan(own.y).total;
    if (thread == 0) {
        WordPair(advance(args.tallies, group_id(), 8)).value = uvec2(below, ties);
    }
}
