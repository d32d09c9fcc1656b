// The method of bands serves any footprint, along any number of axes, with tiles that lie in device
// memory and may be of any size. It runs these kernels on each batch of tiles:
//
//     band_keys.comp     copies the key of each cell to `args.keys`, `tile_slots` for each tile
//     a merge sort       lists each tile's places in order of rank, in `args.sorted_places`
//     band_sets.comp     builds `args.sets`
//     band_search.comp   finds each window's result
//
// A tile's ranks are cut into bands of equal length. Set b, from 1, has a bit for each place whose
// cell lies in a band before band b. That would leave set 0 empty, so it marks the cells that
// count. Each word of a set is stored with the number of bits that are set in the tile's earlier
// words, so two loads tell how many are set in a run of places.

#include "windows/tiles.glsl"

uint slot_words() { return table.tile_slots.value / 32; }

// x: the bits; y: the count of earlier ones. `word` counts through all the batch's tiles.
// Neighbouring windows look at the same words of nearby sets, so those lie together.
WordPair set_entry(uint word, uint set) {
    return WordPair(advance(args.sets, word * table.bands + set, 8));
}
