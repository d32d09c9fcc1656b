// Runs of equal elements in sorted rows, and a tree that counts the runs before any place.
//
// A place numbers the elements row after row. Level 0 of the tree has a bit for each place where
// a run starts. Each higher level has, for each word of the level below, the count of those that
// precede it within its group of 32 words. The levels lie end to end.

#include "lib/prelude.glsl"
#include "lib/memory.glsl"
#include "lib/items.glsl"
#include "lib/keys.glsl"
#include "ops/sorted_rows.glsl"

// INDEXED is set, so elements that compare equal have one key.
Bits key_at(Row row, uint position) {
    return encode(load_element(args.sorted.values, place_in(row, position), ELEMENT_SIZE));
}

// Those that start at or before the place.
uint count_runs(uint place) {
    uint words = ceil_div(args.count, 32);
    uint runs = bitCount(word_at(args.tree, place / 32).value << (31 - place % 32));
    uint level = words;
    for (uint word = place / 32; word != 0; word /= 32) {
        runs += word_at(args.tree, level + word).value;
        level += words;
        words = ceil_div(words, 32);
    }
    return runs;
}
