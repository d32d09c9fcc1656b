// Boxes of middling size: a workgroup sorts its tile once, and then only counts bits.
//
// Bit r of a set stands for the tile's cell of rank r. Each column of outputs has the set of the
// cells whose column lies within its windows, and so has each row and each plane. A window's
// members are the AND of one set for each axis. docs/internals/gpu_windows.md has a picture.
#version 450
#extension GL_GOOGLE_include_directive : require

#include "windows/tiles.glsl"

layout(constant_id = 5) const uint AXES = 1;
layout(constant_id = 6) const uint SHARED_WORDS = 1; // For the sort, then for keys and sets.
#define SHARED_TILE_WORDS SHARED_WORDS

const uint LOADS = ITEMS;
const uint SCAN_WORDS = 4;
Item items[ITEMS];

#include "lib/team_sort.glsl"
#include "windows/shared_tile.glsl"
#include "windows/ranked.glsl"

// Each key is sorted with a tag: its place, and above that whether it is absent, which so comes
// last among equal keys. A key of 16 bits or fewer has room for the tag in its own word, and the
// kernel is then not INDEXED.
const uint ABSENT_TAG = 0x8000;
const uint TAG_BITS = 0xFFFF;

Item tagged(Bits key, uint tag) {
    return Item(Bits(key.x, INDEXED ? key.y : key.y & ~TAG_BITS | tag), tag);
}

uint tag_of(Item item) { return INDEXED ? item.index : item.key.y & TAG_BITS; }

shared uint first_absent_rank;

// The sets follow the sorted keys, axis by axis. An odd distance from one set to the next keeps
// neighbouring threads in different banks.
const uint FIRST_SET = KEY_SIZE / 4 * SHARED_SLOTS;

uint set_pitch() { return ceil_div(tile_words(), SCAN_WORDS) * SCAN_WORDS + 1; }

// Where the sets of the outputs at these coordinates start.
uvec3 sets_at(uvec3 coordinates) {
    uvec3 sets = ALONG_AXES(tile_outputs.value);
    uvec3 earlier = uvec3(0, sets.x, sets.x + sets.y);
    return FIRST_SET + (earlier + coordinates) * set_pitch();
}

uvec3 window_sets; // Those of the window that the thread is serving.

uint members_in_word(uint word) {
    uint members = ~0u;
    [[unroll]] for (uint axis = 0; axis < AXES; axis++) {
        members &= tile[window_sets[axis] + word];
    }
    return members;
}

Start start_for_member(uint k) { return Start(0, 0); }

Start start_for_rank(uint rank) { return Start(0, 0); }

uint count_present() {
    uint count = table.window_cells;
    uint first = first_absent_rank;
    [[dont_unroll]] for (uint rank = first; rank < table.tile_cells; rank = (rank | 31) + 1) {
        count -= bitCount(members_in_word(rank / 32) >> rank % 32);
    }
    return count;
}

Bits key_at_rank(uint rank) {
    Bits key = read_key(shared_index(rank));
    return Bits(key.x, INDEXED ? key.y : key.y & ~TAG_BITS);
}

// The sorted keys have replaced those in order of place, so this reads the source again.
Bits own_key_at(uint place) {
    Bits element = load_element(args.source, inner_position_of(place), ELEMENT_SIZE);
    return with_tied_zeros(unfolded_key(element));
}

// Leaves the thread's `items` holding the ranks from ITEMS * `thread`.
void sort_tile(uint thread) {
    [[unroll]] for (uint i = 0; i < ITEMS; i++) {
        uint place = thread + i * THREADS;
        Bits key = read_key(place);
        Item item = tagged(with_tied_zeros(key), place + (is_absent(place, key) ? ABSENT_TAG : 0));
        items[i] = choose(place < table.tile_cells, item, PADDING);
    }
    uint lanes = 1;
#ifdef FAST
    lanes = ITEMS == 1u << ITEMS_LOG2 ? gl_SubgroupSize : 1;
#endif
    sort_team(thread, thread, THREADS, lanes, true, TILE);
}

// A cell belongs to the sets of a range of outputs along each axis. This toggles its bit in the
// first of them, and in the one after the last.
void mark_range_ends(uint rank, uint place) {
    uvec3 coordinates = cell_coordinates(place);
    uvec3 first_sets = sets_at(uvec3(0)) + rank / 32;
    [[unroll]] for (uint axis = 0; axis < AXES; axis++) {
        uint reach = axes[axis].tile_cells.value - axes[axis].tile_outputs.value;
        uint first = max(coordinates[axis], reach) - reach;
        uint end = coordinates[axis] + 1;
        atomicXor(tile[first_sets[axis] + first * set_pitch()], 1u << rank % 32);
        if (end < axes[axis].tile_outputs.value) {
            atomicXor(tile[first_sets[axis] + end * set_pitch()], 1u << rank % 32);
        }
    }
}

// A running XOR along each axis then fills the ranges in. One thread serves one word of one axis.
void fill_ranges(uint thread) {
    for (uint task = thread; task < AXES * tile_words(); task += THREADS) {
        uint axis = uint(task >= tile_words()) + uint(task >= 2 * tile_words());
        uint word = sets_at(uvec3(0))[axis] + task - axis * tile_words();
        uint outputs = ALONG_AXES(tile_outputs.value)[axis];
        uint bits = 0;
        for (uint set = 0; set < outputs; set++, word += set_pitch()) {
            bits ^= tile[word];
            tile[word] = bits;
        }
    }
}

void build_sets(uint thread) {
    barrier();
    [[unroll]] for (uint i = 0; i < ITEMS; i++) {
        write_key(shared_index(thread * ITEMS) + i, items[i].key);
    }
    uint end_of_sets = sets_at(ALONG_AXES(tile_outputs.value))[AXES - 1];
    for (uint word = FIRST_SET + thread; word < end_of_sets; word += THREADS) {
        tile[word] = 0;
    }
    barrier();
    uint first_absent = table.tile_cells;
    [[unroll]] for (uint i = 0; i < ITEMS; i++) {
        uint rank = thread * ITEMS + i;
        uint tag = tag_of(items[i]);
        if (rank < table.tile_cells) {
            mark_range_ends(rank, tag % ABSENT_TAG);
        }
        first_absent = min(first_absent, tag >= ABSENT_TAG ? rank : first_absent);
    }
    if (first_absent < table.tile_cells) {
        atomicMin(first_absent_rank, first_absent);
    }
    barrier();
    fill_ranges(thread);
    barrier();
}

void main() {
    uint thread = thread_in_lane_order();
    read_table();
    if (thread == 0) {
        first_absent_rank = table.tile_cells;
    }
    load_tile(thread);
    sort_tile(thread);
    build_sets(thread);
    uint outputs = table.tile_outputs.value;
    [[dont_unroll]] for (uint number = thread; number < outputs; number += THREADS) {
        uvec3 coordinates = output_coordinates(number);
        window_sets = sets_at(coordinates);
        serve_window(output_at(number, coordinates));
    }
}
