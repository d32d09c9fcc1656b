// How a merge pass divides a row: each `pass.ways` consecutive runs make one merge.

struct Merge {
    uint row;
    uint number; // Within the row.
    uint begin;  // Its first item's position in the source.
    uint size;
};

Merge find_merge(uint row, uint number) {
    uint full_size = args.pass.run * args.pass.ways;
    uint offset = number * full_size;
    return Merge(row, number, row * args.pass.source_length + offset,
                 min(full_size, args.pass.source_length - offset));
}

// A way that the merge lacks begins at its end, and so is empty.
uint run_begin(Merge merge, uint way) {
    return merge.begin + min(min(way, args.pass.ways) * args.pass.run, merge.size);
}

uint output_position(Merge merge, uint rank, uint inner) {
    uint element = merge.number * args.pass.kept_run + rank;
    return position_of(merge.row, element, args.pass.target_length, inner);
}

// The key just before source position `end`.
Bits key_before(uint end) { return load_element(args.source.keys, end - 1, KEY_SIZE); }
