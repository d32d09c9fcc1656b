// Turns the counts of one segment's buckets into their spans, and into cursors for the scatter.
// If another level follows, it also lists that level's tiles. One thread serves one bucket.
#version 450
#extension GL_GOOGLE_include_directive : require

#define CONSTANTS gs_bounds_constants
#include "prelude.glsl"
#include "memory.glsl"
#include "scan.glsl"

// Tiles end at multiples of their length, for coalescing. So each bucket can begin one more, and
// finds its place in the list without another scan.
void list_tiles(uint bucket, uint begin, uint end) {
    for (uint number = begin / args.tile_length; number <= end / args.tile_length; number++) {
        uint first = max(number * args.tile_length, begin);
        uint size = min((number + 1) * args.tile_length, end) - first;
        Block(advance(args.tiles, number + bucket, 16)).value = uvec4(first, size, bucket, 0);
    }
}

void main() {
    uint thread = thread_in_lane_order();
    uint segment = group_id();
    uint bucket = segment * args.ways + thread;
    uint count = thread < args.ways ? word_at(args.counters, bucket).value : 0;
    uint begin = is_null(args.segments) ? segment * args.row_length
                                        : span_at(args.segments, segment).value.x;
    begin += sum_before(count);
    if (thread < args.ways) {
        word_at(args.counters, bucket).value = begin;
        span_at(args.spans, bucket).value = uvec2(begin, count);
        if (!is_null(args.tiles)) {
            list_tiles(bucket, begin, begin + count);
        }
    }
}
