// The final buckets, which the last level of splitting has left in pieces.

// Prepares to gather the workgroup's bucket from its item `skipped` on. Returns the span that the
// whole bucket has in the sorted array.
uvec2 map_bucket(uint thread, uint skipped) {
    uvec2 by_segment = divide(group_id(), args.source_ways);
    uint row_length = args.target.original_length;
    uvec2 segment = is_null(args.segments) ? uvec2(by_segment.x * row_length, row_length)
                                           : span_at(args.segments, by_segment.x).value;
    uint tile_length = args.source_tile_length;
    uint first_piece =
        by_segment.y * args.source_tiles + first_tile_of(by_segment.x, segment.x, tile_length);
    Stretch stretch =
        Stretch(first_piece, first_piece + ceil_div(segment.y, tile_length), segment.x, skipped);
    return map_stretch(thread, stretch, tile_length) + uvec2(segment.x, 0);
}

// Empty unless the bucket is too large for the finish.
WordPair own_oversize_span() { return span_at(args.oversize, 1 + group_id()); }
