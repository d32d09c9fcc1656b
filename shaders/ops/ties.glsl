// Groups of equal elements in sorted rows, and a tree that counts the groups before any place.
//
// A place numbers the elements row after row. Level 0 of the tree has a bit for each place where
// a group starts. Level 1 has an entry for each word of level 0, and each higher level one for each
// 32 entries of the level below. An entry counts the groups that start before it, but only among
// its 32 siblings, so a query adds one entry from each level. The levels lie end to end.

#include "lib/prelude.glsl"
#include "lib/memory.glsl"
#include "lib/items.glsl"
#include "lib/keys.glsl"
#include "ops/sorted_rows.glsl"

// INDEXED is set, so elements that compare equal have one key.
Bits key_at(Row row, uint position) {
    return encode(load_element(args.sorted.values, place_in(row, position), ELEMENT_SIZE));
}

// How many groups start at or before the place.
uint count_groups(uint place) {
    uint words = ceil_div(args.count, 32);
    uint groups = bitCount(word_at(args.tree, place / 32).value << (31 - place % 32));
    uint level = words;
    for (uint word = place / 32; word != 0; word /= 32) {
        groups += word_at(args.tree, level + word).value;
        level += words;
        words = ceil_div(words, 32);
    }
    return groups;
}
