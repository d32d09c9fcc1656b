// One level of a sample sort: groups a tile's items by bucket, in any order within each.
#version 450
#extension GL_GOOGLE_include_directive : require
#pragma no_baseline

#include "vulkan/sort/sample_constants.h"
#define CONSTANTS gs_split_constants
#include "lib/thread_items.glsl"

const uint SHARED_SLOTS = TILE;
#include "lib/shared_items.glsl"
#include "sample/sampling.glsl"
#include "sample/classify.glsl"
#include "sample/gather_pieces.glsl"

shared uint counts[WAYS]; // Indexed by path: each bucket's size, and later its first slot.

bool is_first_level() { return has_flag(GS_ENCODES); }

// The segments of the first level are the rows.
Part find_part() {
    if (!is_first_level()) {
        uvec4 words = task_part(args.tasks, group_id()).value;
        return Part(words.x, words.y, words.z, words.w);
    }
    uint row_length = args.target.original_length;
    uvec2 by_row = divide(group_id(), ceil_div(row_length, TILE));
    return Part(by_row.x * row_length + by_row.y * TILE, min(TILE, row_length - by_row.y * TILE),
                by_row.x, first_tile_of(by_row.x, by_row.x * row_length, TILE) + by_row.y);
}

// The whole workgroup calls, and passes a barrier.
void load_items(uint thread, Part part, Sweep sweep) {
    if (is_first_level()) {
        load_keys(sweep, args.source.keys);
        load_indices(sweep, args.source.indices, part.segment * args.target.original_length);
        barrier();
    } else {
        uvec4 words = task_stretch(args.tasks, group_id()).value;
        map_stretch(thread, Stretch(words.x, words.y, words.z, words.w), TILE);
        gather_items(thread, sweep);
    }
}

void main() {
    uint thread = thread_in_lane_order();
    Part part = find_part();
    if (part.size == 0) {
        return;
    }
    Sweep sweep = striped_sweep(thread, part.begin, part.size);
    Splitter splitter = own_splitter(thread, part.segment);
    has_frequent_key = 0;
    if (thread < WAYS) {
        counts[thread] = 0;
    }
    load_items(thread, part, sweep);
    store_in_tree(thread, splitter);
    barrier();

    find_paths(sweep);
    uint ranks[ITEMS];
    [[unroll]] for (uint i = 0; i < ITEMS; i++) {
        ranks[i] = atomicAdd(counts[paths[i]], uint(reaches(sweep, i)));
    }
    barrier();
    uint size = thread < args.ways ? counts[path_to(thread)] : 0;
    uint offset = scan(size).before;
    if (thread < args.ways) {
        counts[path_to(thread)] = offset;
        store_piece(args.pieces, thread * args.tiles + part.tile, Piece(offset, size));
    }
    barrier();
    [[unroll]] for (uint i = 0; i < ITEMS; i++) {
        ranks[i] += counts[paths[i]];
    }
    [[unroll]] for (uint i = 0; i < ITEMS; i++) {
        if (reaches(sweep, i)) {
            write_item(ranks[i], items[i]);
        }
    }
    barrier();
    read_stripe(thread);
    store_items(sweep);
}
