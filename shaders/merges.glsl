// How a merge pass divides its work. Each `pass.ways` consecutive runs of a row make one merge,
// and the first `pass.kept_run` outputs of each merge are cut into tiles.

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

// Zero for a way that the merge lacks.
uint run_length(Merge merge, uint way) {
    return way < pass.ways ? count_within(way * pass.run, pass.run, merge.size) : 0;
}

uint run_begin(Merge merge, uint way) { return merge.begin + way * pass.run; }

uint output_position(Merge merge, uint rank) {
    return target_position(merge.row, merge.number * pass.kept_run + rank);
}

// The outputs of a merge between two diagonals.
struct MergeTile {
    Merge merge;
    uint begin;
    uint end;
};

uint tiles_per_merge() { return ceil_div(pass.kept_run, pass.tile_length); }

uint tiles_per_row() {
    return pass.target_length / pass.kept_run * tiles_per_merge() +
           ceil_div(pass.target_length % pass.kept_run, pass.tile_length);
}

MergeTile find_tile(uint number) {
    uint in_row = number % tiles_per_row();
    Merge merge = find_merge(number / tiles_per_row(), in_row / tiles_per_merge());
    uint begin = in_row % tiles_per_merge() * pass.tile_length;
    return MergeTile(merge, begin, min(begin + pass.tile_length, min(merge.size, pass.kept_run)));
}
