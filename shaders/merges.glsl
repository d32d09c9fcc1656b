// How a merge pass divides a row: each `pass.ways` consecutive runs make one merge.

struct Merge {
    uint row;
    uint number; // Within the row.
    uint begin;  // Its first item's position in the source.
    uint size;
};

Merge find_merge(uint row, uint number) {
    uint full_size = pass.run * pass.ways;
    uint offset = number * full_size;
    return Merge(row, number, row * pass.source_length + offset,
                 min(full_size, pass.source_length - offset));
}

// A way that the merge lacks begins at its end, and so is empty.
uint run_begin(Merge merge, uint way) {
    return merge.begin + min(min(way, pass.ways) * pass.run, merge.size);
}

uint output_position(Merge merge, uint rank) {
    return target_position(merge.row, merge.number * pass.kept_run + rank);
}

// The key just before source position `end`.
Bits key_before(uint end) { return load_element(pass.source_keys, end - 1, KEY_SIZE); }
