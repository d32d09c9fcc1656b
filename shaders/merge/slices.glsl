// What partition.comp tells merge.comp about each tile of outputs: a header that says where they
// go, and then the slice of each run that they come from. With that, the merge needs no arithmetic
// on the array's shape.

const uint RECORD_SIZE = 16 + 8 * WAYS;

// x: the position of the tile's first output; y: the number of outputs; z: their row.
Block header_of(uint tile) { return Block(advance(args.slices, tile, RECORD_SIZE)); }

// x: the source position at which the slice begins; y: the one at which it ends.
Address slice_address(uint tile, uint way) {
    return advance(advance(args.slices, tile, RECORD_SIZE), 2 + way, 8);
}
