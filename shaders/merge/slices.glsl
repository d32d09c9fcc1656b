// The record that the partition leaves for each tile of a merge pass: a heading, then one slice
// for each way. It spares the merge all arithmetic on the array's shape.

const uint RECORD_SIZE = 16 + 8 * WAYS;

// x: the position of the tile's first output; y: the number of outputs; z: their row.
Block heading_of(uint tile) { return Block(advance(args.slices, tile, RECORD_SIZE)); }

// x: the source position at which the slice begins; y: the one at which it ends.
Address slice_address(uint tile, uint way) {
    return advance(advance(args.slices, tile, RECORD_SIZE), 2 + way, 8);
}
