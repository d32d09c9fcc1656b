// Items in shared memory.

const uint ITEM_WORDS = KEY_SIZE / 4 + uint(INDEXED);

// One plane for each word of an item. The kernel defines CELLS, and SHARED_TILE_WORDS if it has a
// use for more words than the items take.
#ifndef SHARED_TILE_WORDS
#define SHARED_TILE_WORDS (ITEM_WORDS * CELLS)
#endif
shared uint tile[SHARED_TILE_WORDS];

Bits read_key(uint cell) { return Bits(WIDE_KEYS ? tile[CELLS + cell] : 0, tile[cell]); }

Item read_item(uint cell) {
    return Item(read_key(cell), INDEXED ? tile[(ITEM_WORDS - 1) * CELLS + cell] : 0);
}

void write_key(uint cell, Bits key) {
    tile[cell] = key.y;
    if (WIDE_KEYS) {
        tile[CELLS + cell] = key.x;
    }
}

void write_item(uint cell, Item item) {
    write_key(cell, item.key);
    if (INDEXED) {
        tile[(ITEM_WORDS - 1) * CELLS + cell] = item.index;
    }
}
