// Moves a tile's items to their buckets, in any order within each. They are grouped in shared
// memory first, so that those of one bucket are stored together.
#version 450
#extension GL_GOOGLE_include_directive : require

#define CONSTANTS gs_level_constants
#include "sort.glsl"
#include "sampling.glsl"
#include "buckets.glsl"
#include "scan.glsl"

shared uint staged[KEY_SIZE / 4 * TILE];

// A slot finds its group by counting those that begin before it. For each 32 slots, these hold the
// first one's group, and a bit for each that begins another.
shared uint first_groups[TILE / 32];
shared uint heads[TILE / 32];
shared uint shifts[WAYS]; // From a group's slots to its positions in the target.

uint position_of_slot(uint slot) {
    uint later_heads = heads[slot / 32] & (2u << slot % 32) - 2;
    return slot + shifts[first_groups[slot / 32] + bitCount(later_heads)];
}

// Each thread serves a bucket. It claims room in the target, and leaves the bucket's first slot in
// `counts`. Returns the group's number and its shift.
uvec2 open_group(uint thread, Tile tile, uint size) {
    uint position = size > 0 ? atomicAdd(counter_of(tile, thread).value, size) : 0;
    uint sums = sum_before(size | min(size, 1) << 16);
    uint slot = sums & 0xFFFF;
    uint group = sums >> 16;
    if (size > 0) {
        counts[thread] = slot;
        atomicOr(heads[slot / 32], 1u << slot % 32);
        [[dont_unroll]] for (uint word = ceil_div(slot, 32); 32 * word < slot + size; word++) {
            first_groups[word] = group;
        }
    }
    // Only input that another thread has changed since the count can lead past the end.
    return uvec2(group, min(position, args.total - size) - slot);
}

void main() {
    uint thread = thread_in_lane_order();
    Tile tile = find_tile();
    if (tile.size == 0) {
        return;
    }
    for (uint word = thread; word < TILE / 32; word += THREADS) {
        heads[word] = 0;
    }
    Sweep sweep = sweep_of(thread, tile.size, tile.begin + thread, THREADS);
    find_buckets(thread, tile, sweep);
    uint slots[ITEMS];
    [[unroll]] for (uint i = 0; i < ITEMS; i++) {
        if (reaches(sweep, i)) {
            slots[i] = atomicAdd(counts[buckets[i]], 1) << 16 | buckets[i];
        }
    }
    barrier();
    uint size = thread < args.ways ? counts[thread] : 0;
    uvec2 group = open_group(thread, tile, size);
    barrier();
    [[unroll]] for (uint i = 0; i < ITEMS; i++) {
        if (reaches(sweep, i)) {
            slots[i] = counts[slots[i] & 0xFFFF] + (slots[i] >> 16);
            staged[slots[i]] = items[i].key.y;
            if (WIDE_KEYS) {
                staged[TILE + slots[i]] = items[i].key.x;
            }
        }
    }
    load_indices(sweep, args.source.indices, row_start(tile));
    if (size > 0) {
        shifts[group.x] = group.y;
    }
    barrier();
    [[unroll]] for (uint i = 0; i < ITEMS; i++) {
        uint slot = thread + i * THREADS;
        if (reaches(sweep, i)) {
            store(advance(args.target.planes.keys, position_of_slot(slot), KEY_SIZE), KEY_SIZE,
                  Bits(WIDE_KEYS ? staged[TILE + slot] : 0, staged[slot]));
        }
    }
    if (!INDEXED) {
        return;
    }

    // The indices take the same way afterwards, which leaves room for tiles as long as keys alone.
    barrier();
    [[unroll]] for (uint i = 0; i < ITEMS; i++) {
        if (reaches(sweep, i)) {
            staged[slots[i]] = items[i].index;
        }
    }
    barrier();
    [[unroll]] for (uint i = 0; i < ITEMS; i++) {
        uint slot = thread + i * THREADS;
        if (reaches(sweep, i)) {
            word_at(args.target.planes.indices, position_of_slot(slot)).value = staged[slot];
        }
    }
}
