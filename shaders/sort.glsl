// What the kernels of a sort share: reading a pass's source and writing its target.

#include "prelude.glsl"
#include "memory.glsl"
#include "pass.glsl"
#include "items.glsl"
#include "keys.glsl"

Bits load_key(uint position) { return load_element(pass.source_keys, position, KEY_SIZE); }

Item load_item(uint position) {
    return Item(load_key(position), INDEXED ? load_word(pass.source_indices, position) : 0);
}

uint target_position(uint row, uint element) {
    return position_of(row, element, pass.target_length, pass.target_inner);
}

// The input element that became `item`.
Bits element_of(Item item, uint row) {
    if (is_shared(item.key)) {
        uint position = position_of(row, min(item.index, pass.original_length - 1),
                                    pass.original_length, pass.original_inner);
        return load_element(pass.original, position, ELEMENT_SIZE);
    }
    return decode(item.key);
}

void store_item(uint position, Item item, uint row) {
    if (!has_flag(DECODES)) {
        store_element(pass.target_keys, position, KEY_SIZE, item.key);
    } else if (!INDEXED || has_flag(WRITES_KEYS)) {
        store_element(pass.target_keys, position, ELEMENT_SIZE, element_of(item, row));
    }
    if (INDEXED && has_flag(WRITES_INDICES)) {
        store_index(pass.target_indices, position, has_flag(WIDE_INDICES), item.index);
    }
}
