// Merge path within a workgroup (Odeh, Green, Mwassi, Shmueli and Birk, 2012): each thread finds
// where the path of two runs crosses its own diagonal, then merges ITEMS items from there.
//
// The two runs lie back to back in shared memory, the left one rising and the right one falling.
// A merge walks inwards from both ends. When one run is used up, its cursor meets the other's
// greatest item, which is never taken early, so the walk needs no bounds checks.

// Each thread's part of the tile.
Item items[ITEMS];

const uint ITEM_WORDS = KEY_SIZE / 4 + uint(INDEXED);

// One plane for each word of an item.
shared uint tile[ITEM_WORDS * PADDED_TILE];

Bits read_key(uint cell) { return Bits(WIDE_KEYS ? tile[PADDED_TILE + cell] : 0, tile[cell]); }

Item read_item(uint cell) {
    return Item(read_key(cell), INDEXED ? tile[(ITEM_WORDS - 1) * PADDED_TILE + cell] : 0);
}

void write_key(uint cell, Bits key) {
    tile[cell] = key.y;
    if (WIDE_KEYS) {
        tile[PADDED_TILE + cell] = key.x;
    }
}

void write_item(uint cell, Item item) {
    write_key(cell, item.key);
    if (INDEXED) {
        tile[(ITEM_WORDS - 1) * PADDED_TILE + cell] = item.index;
    }
}

// Threads' parts start ITEMS slots apart, which is free of bank conflicts as it is when that is odd.
uint cell_of(uint slot) { return ITEMS % 2 == 1 ? slot : padded(slot); }

// Merges slots [begin, middle), rising, with [middle, end), falling. `items` receives the outputs
// from number `diagonal` on.
void merge_runs(uint begin, uint middle, uint end, uint diagonal) {
    // The split is a pair of cursors this far apart.
    uint gap = end - begin - diagonal;
    uint left = max(begin + gap, middle) - gap;
    uint limit = min(begin + diagonal, middle);
    while (left < limit) {
        uint probe = (left + limit) / 2;
        if (less(read_item(cell_of(probe + gap)), read_item(cell_of(probe)))) {
            limit = probe;
        } else {
            left = probe + 1;
        }
    }

    // Each output closes the gap by one, so the left cursor tells where the right one is.
    Item a = read_item(cell_of(left));
    Item b = read_item(cell_of(left + gap - 1));
    [[unroll]] for (uint i = 0; i < ITEMS; i++) {
        bool from_right = less(b, a);
        items[i] = choose(from_right, b, a);
        if (i + 1 < ITEMS) {
            left += from_right ? 0 : 1;
            Item next = read_item(cell_of(from_right ? left + (gap - 2 - i) : left));
            a = choose(from_right, a, next);
            b = choose(from_right, next, b);
        }
    }
}

// Threads [first, middle) hold one sorted run in their `items` and [middle, end) another.
// Afterwards they hold the two merged. The whole workgroup calls; a thread at or past its `end`
// only keeps the barriers.
void merge_threads(uint thread, uint first, uint middle, uint end) {
    barrier();
    if (thread < end) {
        bool rising = thread < middle;
        uint slot = rising ? thread * ITEMS : (middle + end - thread) * ITEMS - 1;
        uint direction = rising ? 1 : -1;
        [[unroll]] for (uint i = 0; i < ITEMS; i++) {
            write_item(cell_of(slot + i * direction), items[i]);
        }
    }
    barrier();
    if (thread < end) {
        merge_runs(first * ITEMS, middle * ITEMS, end * ITEMS, (thread - first) * ITEMS);
    }
}
