// What a level of splitting leaves behind.
//
// A classic sample sort counts its buckets in one pass and scatters to them in a second. Here each
// tile is only grouped by bucket, and stored whole. A bucket therefore lies in pieces, one in each
// tile of the segment that was split, and the next kernel gathers them as it loads. A table says
// where the pieces are: it has a line for each bucket of a segment, with a word for each tile.

struct Piece {
    uint offset; // In its tile.
    uint size;
};

// The number of a segment's first tile. Allowing every earlier segment one partial tile leaves some
// numbers unused, but needs no prefix sum.
uint first_tile_of(uint segment, uint begin, uint tile_length) {
    return begin / tile_length + segment;
}

void store_piece(Address table, uint number, Piece piece) {
    word_at(table, number).value = piece.offset | piece.size << 16;
}

// Pieces from number `end` on are empty.
Piece load_piece(Address table, uint number, uint end) {
    uint word = number < end ? word_at(table, number).value : 0;
    return Piece(word & 0xFFFF, word >> 16);
}

// Consecutive pieces of one bucket, from which a workgroup gathers at most one tile.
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
