// Produces one tile of a merge pass, from the slices of up to WAYS runs that partition.comp found.
//
// Each pair of slices gets a team of as many threads as its items need. A team loads its pair and
// merges it, and then neighbouring teams merge until one run is left. So one pass over memory does
// several levels of the sort.
#version 450
#extension GL_GOOGLE_include_directive : require

#include "vulkan/sort/merge_constants.h"
#define CONSTANTS gs_merge_constants
#include "lib/thread_items.glsl"
#include "merge/slices.glsl"

const uint SHARED_SLOTS = ITEMS % 2 == 1 ? TILE : PADDED_TILE;
#include "lib/merge_path.glsl"

const uint PAIRS = WAYS / 2;

struct Pair {
    uint left_begin;
    uint left_size;
    uint right_begin;
    uint right_size;
};

Pair load_pair(uint number) {
    uvec4 ends = Block(slice_address(group_id(), 2 * number)).value;
    return Pair(ends.x, ends.y - min(ends.x, ends.y), ends.z, ends.w - min(ends.z, ends.w));
}

// Lays a pair out for merge_runs. Padding between the two slices fills the team's slots.
void stage_pair(uint thread, uint first, uint end, Pair pair) {
    uint team_size = end - first;
    uint padding = team_size * ITEMS - pair.left_size - pair.right_size;
    uint mirror = pair.right_begin - pair.left_begin + team_size * ITEMS - 1;
    Address keys = advance(args.source.keys, pair.left_begin, KEY_SIZE);
    Address indices = advance(args.source.indices, pair.left_begin, 4);
    // All loads are issued before the first is needed.
    [[unroll]] for (uint i = 0; i < ITEMS; i++) {
        uint slot = thread - first + i * team_size;
        uint offset = slot < pair.left_size ? slot : mirror - slot;
        Address key = advance(keys, offset, KEY_SIZE);
        Address index = advance(indices, offset, 4);
        items[i] = PADDING;
        if (slot - pair.left_size >= padding) {
            items[i] = Item(load(key, KEY_SIZE), INDEXED ? Word(index).value : 0);
        }
    }
    [[unroll]] for (uint i = 0; i < ITEMS; i++) {
        write_item(shared_index(first * ITEMS + thread - first + i * team_size), items[i]);
    }
}

void main() {
    uint thread = gl_LocalInvocationIndex;
    uvec4 header = header_of(group_id()).value;

    // Team p is threads [bounds[p], bounds[p + 1]). Spare threads follow the last team.
    uint bounds[PAIRS + 1];
    bounds[0] = 0;
    uint size = 0;
    uint team, first, end;
    Pair pair;
    [[unroll]] for (uint p = 0; p < PAIRS; p++) {
        Pair candidate = load_pair(p);
        size += candidate.left_size + candidate.right_size;
        bounds[p + 1] = bounds[p] + ceil_div(candidate.left_size + candidate.right_size, ITEMS);
        if (thread >= bounds[p]) {
            team = p;
            first = bounds[p];
            end = bounds[p + 1];
            pair = candidate;
        }
    }
    // The partition writes no slices for an empty tile. Otherwise they can disagree with the header
    // only if another thread wrote to the input meanwhile, and merging them could overrun the tile.
    if (size != header.y || size == 0) {
        return;
    }

    if (thread < end) {
        stage_pair(thread, first, end, pair);
    }
    barrier();
    if (thread < end) {
        merge_runs(first * ITEMS, first * ITEMS + pair.left_size, end * ITEMS,
                   (thread - first) * ITEMS);
    }
    [[unroll]] for (uint span = 1; span < PAIRS; span *= 2) {
        uint middle;
        [[unroll]] for (uint p = 0; p < PAIRS; p += 2 * span) {
            if (team >= p) {
                first = bounds[p];
                middle = bounds[p + span];
                end = bounds[p + 2 * span];
            }
        }
        merge_threads(thread, first, middle, end, size);
    }

    decode_items(header.z);
    barrier();
    write_items(thread * ITEMS, true);
    barrier();
    [[unroll]] for (uint i = 0; i < ITEMS; i++) {
        items[i] = read_item(shared_index(thread) + i * shared_index(THREADS));
    }
    uint inner = args.target.inner;
    store_items(sweep_of(thread, size, header.x + thread * inner, THREADS * inner));
}
