// Items, the things that are sorted: a key and, when INDEXED, its position in the input row.
//
// The index breaks ties, so items that compare equal are identical. No kernel then needs a tie
// rule to be stable, and padding cannot be told from a real item that equals it.

const bool WIDE_KEYS = ELEMENT_SIZE == 8;
const uint KEY_SIZE = WIDE_KEYS ? 8 : 4;

// Words that a specialization does not use are never stored or compared, and compile away.
struct Item {
    Bits key;
    uint index;
};

const Item PADDING = Item(Bits(~0u), ~0u);

bool less64(uvec2 a, uvec2 b) {
#ifdef FAST
    return packUint2x32(a) < packUint2x32(b);
#else
    return a.y == b.y ? a.x < b.x : a.y < b.y;
#endif
}

bool key_less(Bits a, Bits b) { return WIDE_KEYS ? less64(a, b) : a.y < b.y; }

bool key_equal(Bits a, Bits b) { return WIDE_KEYS ? a == b : a.y == b.y; }

bool pair_less(Item a, Item b) {
    if (!WIDE_KEYS) {
        return less64(uvec2(a.index, a.key.y), uvec2(b.index, b.key.y));
    }
    bool by_key = key_less(a.key, b.key);
    bool by_index = a.index < b.index;
    return key_equal(a.key, b.key) ? by_index : by_key;
}

bool less(Item a, Item b) { return INDEXED ? pair_less(a, b) : key_less(a.key, b.key); }

Item choose(bool first, Item a, Item b) {
    return Item(mix(b.key, a.key, bvec2(first)), mix(b.index, a.index, first));
}

// Leaves the lesser item in `a`.
void order(inout Item a, inout Item b) {
    if (!INDEXED && !WIDE_KEYS) {
        uint least = min(a.key.y, b.key.y);
        b.key.y = max(a.key.y, b.key.y);
        a.key.y = least;
    } else {
        bool swap = less(b, a);
        Item least = choose(swap, b, a);
        b = choose(swap, a, b);
        a = least;
    }
}
