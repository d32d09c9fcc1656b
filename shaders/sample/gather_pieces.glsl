// Loads a stretch of a bucket into `items`, out of its pieces.
//
// The pieces fill the tile's slots end to end, so each slot must find the piece that it is in.
// map_stretch prepares that. It sets a bit in `heads` for each slot where a piece begins, and in
// that slot of the tile it stores the piece's shift: its position in memory less its slot. It does
// the same for every 32nd slot. A slot then finds the last head at or before it within one word of
// `heads`, and adds the shift that is stored there.

#include "lib/stripes.glsl"
#include "lib/scan.glsl"
#include "sample/pieces.glsl"

shared uint heads[TILE / 32];
shared uint items_before;

// Returns how many items of the stretch's tiles lie in earlier buckets, and how many in this one.
// The whole workgroup calls.
uvec2 map_stretch(uint thread, Stretch stretch, uint tile_length) {
    [[unroll]] for (uint first = 0; first < TILE / 32; first += THREADS) {
        if (first + thread < TILE / 32) {
            heads[first + thread] = 1;
        }
    }
    items_before = 0;
    barrier();
    uint size = 0;
    // The ends come from a table, so the test must not wrap round if they are the wrong way about.
    for (uint done = 0; stretch.first_piece + done < stretch.end_piece; done += THREADS) {
        uint number = done + thread;
        Piece piece =
            load_piece(args.source_pieces, stretch.first_piece + number, stretch.end_piece);
        Sums sums = scan(piece.size);
        uint offsets = subgroupAdd(piece.offset);
        if (gl_SubgroupInvocationID == 0) {
            atomicAdd(items_before, offsets);
        }
        int first_slot = int(size + sums.before - stretch.skipped);
        uint shift = stretch.position + number * tile_length + piece.offset - first_slot;
        int slot = max(first_slot, 0);
        int end = min(first_slot + int(piece.size), int(TILE));
        if (slot < end) {
            atomicOr(heads[slot >> 5], 1u << (slot & 31));
        }
        for (; slot < end; slot = (slot | 31) + 1) {
            tile[slot] = shift;
        }
        size += sums.total;
        barrier();
    }
    return uvec2(items_before, size);
}

// Items out of reach become padding. The tile is free again after a barrier.
void gather_items(uint thread, Sweep sweep) {
    uint up_to_own = (2u << thread % 32) - 1;
    [[unroll]] for (uint i = 0; i < ITEMS; i++) {
        uint word = thread / 32 * ITEMS + i;
        uint position =
            striped_slot(thread, i) + tile[32 * word + findMSB(heads[word] & up_to_own)];
        Address key = advance(args.source.keys, position, KEY_SIZE);
        Word index = word_at(args.source.indices, position);
        items[i] = PADDING;
        if (reaches(sweep, i)) {
            items[i] = Item(load(key, KEY_SIZE), INDEXED ? index.value : 0);
        }
    }
}

void read_stripe(uint thread) {
    [[unroll]] for (uint i = 0; i < ITEMS; i++) {
        items[i] = read_item(striped_slot(thread, i));
    }
}
