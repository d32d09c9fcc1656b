// Items in shared memory.

const uint ITEM_WORDS = KEY_SIZE / 4 + uint(INDEXED);

// The words of the items lie in separate planes, so that neighbouring items use neighbouring banks.
// The kernel defines SHARED_SLOTS, the length of a plane. It may define SHARED_TILE_WORDS too, if
// it has a use for more words than the items take.
#ifndef SHARED_TILE_WORDS
#define SHARED_TILE_WORDS (ITEM_WORDS * SHARED_SLOTS)
#endif
shared uint tile[SHARED_TILE_WORDS];

Bits read_key(uint at) { return Bits(WIDE_KEYS ? tile[SHARED_SLOTS + at] : 0, tile[at]); }

Item read_item(uint at) {
    return Item(read_key(at), INDEXED ? tile[(ITEM_WORDS - 1) * SHARED_SLOTS + at] : 0);
}

void write_key(uint at, Bits key) {
    tile[at] = key.y;
    if (WIDE_KEYS) {
        tile[SHARED_SLOTS + at] = key.x;
    }
}

void write_item(uint at, Item item) {
    write_key(at, item.key);
    if (INDEXED) {
        tile[(ITEM_WORDS - 1) * SHARED_SLOTS + at] = item.index;
    }
}
