// What a level of splitting leaves. It groups each tile by bucket and stores it whole, so a bucket
// lies in pieces, one in each tile of its segment. Whoever reads a bucket gathers them, which
// spares a pass to count the buckets. A table has a line for each way, with a word for each tile.

struct Piece {
    uint offset; // In its tile.
    uint size;
};

// Each segment may end in a partial tile. Allowing for that numbers its tiles without a scan.
uint first_tile_of(uint segment, uint begin, uint tile_length) {
    return begin / tile_length + segment;
}

void store_piece(Address table, uint number, Piece piece) {
    word_at(table, number).value = piece.offset | piece.size << 16;
}

// Empty from number `end` on.
Piece load_piece(Address table, uint number, uint end) {
    uint word = number < end ? word_at(table, number).value : 0;
    return Piece(word & 0xFFFF, word >> 16);
}

// At most a workgroup's worth of one bucket.
struct Stretch {
    uint first_piece;
    uint end_piece;
    uint position; // Where the first piece's tile begins.
    uint skipped;  // Items of the first piece that belong to the stretch before.
};

// A part of one segment, which becomes a tile of the target.
struct Part {
    uint begin;
    uint size;
    uint segment;
    uint tile;
};

// A task is one workgroup's work in the second level: a part, then the stretch that it comes from.
Block task_part(Address tasks, uint task) { return Block(advance(tasks, 2 * task, 16)); }

Block task_stretch(Address tasks, uint task) { return Block(advance(tasks, 2 * task + 1, 16)); }

Word stretch_word(Address tasks, uint task, uint word) {
    return word_at(tasks, 8 * task + 4 + word);
}
