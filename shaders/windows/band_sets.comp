// Builds the sets of bands.glsl. One thread serves one section of the places, in one set.
//
// A cell lies before a band if it is less than the band's first cell. The first dispatch compares,
// and counts from the start of each section. If a tile has several sections, a second dispatch adds
// the totals of the earlier ones.
#version 450
#extension GL_GOOGLE_include_directive : require

#include "windows/bands.glsl"

const uint BLOCK_KEYS = 16 / KEY_SIZE;

// A bit for each of the 32 cells from `first_place` that is less than `limit`.
uint mark_lesser(Address tile_keys, uint first_place, Item limit) {
    Address word_keys = advance(tile_keys, first_place, KEY_SIZE);
    uint bits = 0;
    [[unroll]] for (uint first = 0; first < 32; first += BLOCK_KEYS) {
        uvec4 block = Block(advance(word_keys, first, KEY_SIZE)).value;
        [[unroll]] for (uint i = 0; i < BLOCK_KEYS; i++) {
            uint high_word = WIDE_KEYS ? (2 * i + 1) % 4 : i;
            Bits key = Bits(WIDE_KEYS ? block[2 * i % 4] : 0, block[high_word]);
            bits |= pair_less(Item(key, first_place + first + i), limit) ? 1u << (first + i) : 0;
        }
    }
    return bits;
}

// The totals of the sections follow the sets, in the order of the threads.
Word total_of(uint task) {
    return word_at(advance(args.sets, args.tiles * slot_words() * table.bands, 8), task);
}

void main() {
    read_table();
    uint task = group_id() * THREADS + gl_LocalInvocationIndex;
    uint set = task % table.bands;
    uint section = task / table.bands % table.sections;
    uint tile_in_batch = task / table.bands / table.sections;
    if (tile_in_batch >= args.tiles) {
        return;
    }
    uint first_slot = tile_in_batch * table.tile_slots.value;
    uint begin = section * table.section_words;
    uint end = min(begin + table.section_words, slot_words());

    if (args.adds_earlier_sections != 0) {
        uint earlier = 0;
        for (uint back = 1; back <= section; back++) {
            earlier += total_of(task - back * table.bands).value;
        }
        for (uint word = begin; word < end && section != 0; word++) {
            set_entry(first_slot / 32 + word, set).value += uvec2(0, earlier);
        }
        return;
    }

    Address tile_keys = advance(args.keys, first_slot, KEY_SIZE);
    uint limit_place = word_at(args.sorted_places, first_slot + 32 * set * table.band_words).value;
    Item limit = Item(load_element(tile_keys, limit_place, KEY_SIZE), limit_place);
    uint count = 0;
    [[dont_unroll]] for (uint word = begin; word < end; word++) {
        WordPair entry = set_entry(first_slot / 32 + word, set);
        uint bits = mark_lesser(tile_keys, 32 * word, limit);
        if (set == 0) {
            bits = entry.value.x;
        }
        entry.value = uvec2(bits, count);
        count += bitCount(bits);
    }
    total_of(task).value = count;
}
