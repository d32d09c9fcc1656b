// How a merge pass divides a row: each `pass.ways` consecutive runs make one merge.

struct Merge {
    uint row;
    uint number; // Within the row.
    uint begin;  // Its first item's position in the source.
    uint size;
};

// `span` is the row's. A merge that lies past its end is empty.
Merge find_merge(uint row, uvec2 span, uint number) {
    uint full_size = args.pass.run * args.pass.ways;
    uint offset = min(number * full_size, span.y);
    return Merge(row, number, span.x + offset, min(full_size, span.y - offset));
}

uvec2 span_of_row(uint row) { return uvec2(row, 1) * args.pass.row_length; }

// A way that the merge lacks begins at its end, and so is empty.
uint run_begin(Merge merge, uint way) {
    return merge.begin + min(min(way, args.pass.ways) * args.pass.run, merge.size);
}

uint output_position(Merge merge, uint rank, uint inner) {
    uint element = merge.number * args.pass.run * args.pass.ways + rank;
    return position_of(merge.row, element, args.pass.row_length, inner);
}

// The key just before source position `end`.
Bits key_before(uint end) { return load_element(args.source.keys, end - 1, KEY_SIZE); }
