// Keeps what lies within a row's cut in one stretch of it. The tallies of the stretches before say
// where that goes; a row has few enough for each workgroup to add them up for itself.
#version 450
#extension GL_GOOGLE_include_directive : require

#include "vulkan/select/select_constants.h"
#define CONSTANTS gs_keep_constants
#include "select/candidates.glsl"
#include "select/stored_search.glsl"
#include "lib/scan.glsl"
#include "select/compaction.glsl"

void main() {
    uint thread = thread_in_lane_order();
    uvec2 by_row = divide(group_id(), ceil_div(most_candidates(), args.stretch));
    uvec2 earlier = uvec2(0);
    for (uint stretch = thread; stretch < by_row.y; stretch += THREADS) {
        earlier += WordPair(advance(args.tallies, group_id() - by_row.y + stretch, 8)).value;
    }
    earlier.x = scan(earlier.x).total;
    barrier();
    earlier.y = scan(earlier.y).total;

    Row row = row_at(by_row.x);
    Cut cut = cut_of(search_at(row.number).value);
    uint begin = by_row.y * args.stretch;
    uint end = min(begin + args.stretch, row.candidates);
    [[dont_unroll]] for (uint first = begin; first < end; first += TILE) {
        load_tile(thread, row, first, end, Bits(0));
        compact_tile(thread, row, first, cut, earlier);
    }
}
