// What the kernels of a sort share: each thread's items, and how they reach the pass's target.

#include "lib/prelude.glsl"
#include "lib/memory.glsl"
#include "lib/items.glsl"
#include "lib/keys.glsl"

Item items[ITEMS];

// Loads keys into `items`, from elements or from an earlier pass. Those out of reach are undefined.
void load_keys(Sweep sweep, Address array) {
    bool are_narrow = ELEMENT_SIZE < KEY_SIZE && has_flag(GS_ENCODES);
    [[unroll]] for (uint i = 0; i < ITEMS; i++) {
        if (reaches(sweep, i)) {
            uint size = are_narrow ? ELEMENT_SIZE : KEY_SIZE;
            items[i].key = load(sweep_address(sweep, array, i, size), size);
        }
    }
    if (has_flag(GS_ENCODES)) {
        [[unroll]] for (uint i = 0; i < ITEMS; i++) {
            items[i].key = encode(items[i].key);
        }
    }
}

// Likewise their indices. In the first pass, an index is the element's position less `row_start`.
void load_indices(Sweep sweep, Address array, uint row_start) {
    [[unroll]] for (uint i = 0; i < (INDEXED ? ITEMS : 0); i++) {
        items[i].index = sweep.first - row_start + i * sweep.step;
        if (!has_flag(GS_ENCODES) && reaches(sweep, i)) {
            items[i].index = Word(sweep_address(sweep, array, i, 4)).value;
        }
    }
}

// In a sort's last pass, turns the keys of `items`, all from one row, back into elements. A key
// that stands for both zeros or for all NaNs cannot be decoded, so its element is read again.
void decode_items(uint row) {
    if (!has_flag(GS_DECODES) || !has_flag(GS_WRITES_KEYS)) {
        return;
    }
    uint start = position_of(row, 0, args.target.original_length, args.target.original_inner);
    [[unroll]] for (uint i = 0; i < ITEMS; i++) {
        bool lost = is_shared(items[i].key) && items[i].index < args.target.original_length;
        items[i].key = decode(items[i].key);
        if (lost) {
            uint position = start + items[i].index * args.target.original_inner;
            items[i].key = load_element(args.target.original, position, ELEMENT_SIZE);
        }
    }
}

void store_plane(Sweep sweep, Address array, uint size, bool of_indices) {
    [[unroll]] for (uint i = 0; i < ITEMS; i++) {
        Address address = sweep_address(sweep, array, i, size);
        Bits bits = of_indices ? index_bits(items[i].index, size) : items[i].key;
        if (reaches(sweep, i)) {
            store(address, size, bits);
        }
    }
}

// The flags are tested outside the loops, which leaves three instructions for each store.
void store_items(Sweep sweep) {
    if (!INDEXED || has_flag(GS_WRITES_KEYS)) {
        if (ELEMENT_SIZE < KEY_SIZE && has_flag(GS_DECODES)) {
            store_plane(sweep, args.target.planes.keys, ELEMENT_SIZE, false);
        } else {
            store_plane(sweep, args.target.planes.keys, KEY_SIZE, false);
        }
    }
    if (INDEXED && has_flag(GS_WRITES_INDICES)) {
        if (has_flag(GS_WIDE_INDICES)) {
            store_plane(sweep, args.target.planes.indices, 8, true);
        } else {
            store_plane(sweep, args.target.planes.indices, 4, true);
        }
    }
}
