// Writes the candidates that a cut keeps to `args.target`, k for each row, in their order.
//
// In the striped layout a thread's keys lie 32 apart. Transposing each stripe's masks gives words
// that cover 32 consecutive candidates each, and a prefix sum of their bits gives the places.

#include "select/cut.glsl"

shared uint thread_masks[2][THREADS];
shared uvec2 kept_words[THREADS]; // x: the bits of the kept candidates; y: the first one's place.

// Thread i of a stripe gets bit i of every thread in the stripe.
uint transposed_word(uint thread, uint which) {
    uint word = 0;
    [[unroll]] for (uint lane = 0; lane < 32; lane++) {
        word |= (thread_masks[which][thread / 32 * 32 + lane] >> thread % 32 & 1) << lane;
    }
    return word;
}

uint lowest_bits(uint word, uint count) {
    uint rest = count < bitCount(word) ? word : 0;
    for (uint i = 0; i < count && rest != 0; i++) {
        rest &= rest - 1;
    }
    return word & ~rest;
}

// A listed row keeps its place in the array, and its indices count from the array's start.
void store_kept(Row row, uint candidate, uint place) {
    bool is_listed = !is_null(args.source.spans);
    uint position = position_in(row, candidate);
    uint target = (is_listed ? row.start : row.number * args.k) + place;
    if (has_flag(GS_WRITES_KEYS)) {
        store(advance(args.target.planes.keys, target, KEY_SIZE), KEY_SIZE,
              encode(element_at(row, position)));
    }
    if (has_flag(GS_WRITES_INDICES)) {
        word_at(args.target.planes.indices, target).value = (is_listed ? row.start : 0) + position;
    }
}

// Handles the loaded tile, which begins at candidate `first`. `earlier` counts the keys below the
// cut and the ties that come before the tile, and afterwards includes it. The whole workgroup
// calls.
void compact_tile(uint thread, Row row, uint first, Cut cut, inout uvec2 earlier) {
    uvec2 masks = classify_tile(cut);
    thread_masks[0][thread] = masks.x;
    thread_masks[1][thread] = masks.y;
    barrier();
    uint below = transposed_word(thread, 0);
    uint ties = 0;
    [[dont_flatten]] if (cut.wanted_ties != 0) {
        ties = transposed_word(thread, 1);
    }
    Sums sums = scan(bitCount(below) | bitCount(ties) << 16);
    uvec2 before = earlier + uvec2(sums.before & 0xFFFF, sums.before >> 16);
    earlier += uvec2(sums.total & 0xFFFF, sums.total >> 16);
    uint ties_kept = min(before.y, cut.wanted_ties);
    kept_words[thread] =
        uvec2(below | lowest_bits(ties, cut.wanted_ties - ties_kept), before.x + ties_kept);
    barrier();

    uint own_bit = 1u << thread % 32;
    for (uint left = masks.x | masks.y; left != 0; left &= left - 1) {
        uint i = findLSB(left);
        uvec2 word = kept_words[thread / 32 * 32 + i];
        uint place = word.y + bitCount(word.x & own_bit - 1);
        // The place can only be too late if another thread is changing the input.
        if ((word.x & own_bit) != 0 && place < args.k) {
            store_kept(row, first + striped_slot(thread, i), place);
        }
    }
}
