// The first pass: turns elements into items and sorts each run of `pass.run` within a workgroup.
//
// A tile covers a box-shaped region of the (outer, length, inner) array. It is one run long and
// `width` neighbouring rows wide. If that takes in whole rows and all of `inner`, it also spans
// `slabs` steps of the outer axis. The region is copied to and from shared memory in the array's
// own order, so accesses coalesce whichever axis is sorted.
#version 450
#extension GL_GOOGLE_include_directive : require

#include "vulkan/sort/merge_constants.h"
#define CONSTANTS gs_tile_constants
#include "lib/thread_items.glsl"
#include "lib/team_sort.glsl"

struct Region {
    uint first_row;
    uint run_number;
    uint columns; // Those of `width` that lie within the array.
    uint slabs;   // Likewise of `slabs`.
};

Region find_region() {
    uint inner = args.source_inner;
    uint across = divide(inner - 1, args.width).x + 1;
    uvec2 by_column = divide(group_id(), across);
    uvec2 by_run = divide(by_column.x, args.pass.ways);
    uint column = by_column.y * args.width;
    uint slab = by_run.x * args.slabs;
    return Region(slab * inner + column, by_run.y, min(args.width, inner - column),
                  min(args.slabs, divide(args.pass.rows, inner).x - slab));
}

// A region narrower than `inner` has a width that divides THREADS, so a thread keeps its column.
Sweep sweep_region(uint thread, Region region, uint corner, uint run_length, uint inner) {
    uint width = args.width;
    uvec2 place = divide(thread, width);
    uint slots = place.y < region.columns ? region.slabs * run_length * width : 0;
    return sweep_of(thread, slots, corner + place.x * inner + place.y,
                    width == inner ? THREADS : (THREADS >> findLSB(width)) * inner);
}

void load_region(uint thread, Region region, uint run_length) {
    uint corner = position_of(region.first_row, region.run_number * args.pass.run,
                              args.pass.row_length, args.source_inner);
    Sweep sweep = sweep_region(thread, region, corner, run_length, args.source_inner);
    // All loads are issued before the first is needed. Slots out of reach become padding later.
    [[unroll]] for (uint i = 0; i < ITEMS; i++) {
        Address address = sweep_address(sweep, args.source, i, ELEMENT_SIZE);
        if (reaches(sweep, i)) {
            items[i].key = load(address, ELEMENT_SIZE);
        }
    }
    [[unroll]] for (uint i = 0; i < ITEMS; i++) {
        write_key(padded(thread) + i * padded(THREADS), items[i].key);
    }
}

// Neighbouring threads write their sorted items ITEMS * width slots apart. An odd distance is free
// of bank conflicts, and padding would bring them back.
uint output_index(uint slot) { return ITEMS % 2 == 1 && args.width == 1 ? slot : padded(slot); }

void store_region(uint thread, Region region, uint kept) {
    [[unroll]] for (uint i = 0; i < ITEMS; i++) {
        items[i] = read_item(output_index(thread) + i * output_index(THREADS));
    }
    uint corner = position_of(region.first_row, region.run_number * args.kept_run,
                              args.target_length, args.target.inner);
    store_items(sweep_region(thread, region, corner, kept, args.target.inner));
}

void main() {
    uint thread = thread_in_lane_order();
    Region region = find_region();
    uint run_begin = region.run_number * args.pass.run;
    uint run_length = min(args.pass.run, args.pass.row_length - run_begin);
    load_region(thread, region, run_length);

    // Each row of the region has a team of consecutive threads.
    uint width = args.width;
    uint team_size = args.row_slots / ITEMS;
    uvec2 by_team = divide(thread, team_size);
    uvec2 by_slab = divide(by_team.x, width);
    uint member = by_team.y;
    uint slab = by_slab.x;
    uint column = by_slab.y;
    bool has_row = slab < region.slabs && column < region.columns;

    // The order within a row does not matter yet, so a team's lanes read neighbouring elements.
    barrier();
    uint first_slot = (slab * run_length + member) * width + column;
    [[unroll]] for (uint i = 0; i < ITEMS; i++) {
        uint element = member + i * team_size;
        uint slot = min(first_slot + i * team_size * width, TILE - 1);
        Item item = Item(encode(read_key(padded(slot))), run_begin + element);
        items[i] = choose(element < run_length, item, PADDING);
    }

    sort_team(thread, member, team_size, args.shuffle_lanes, has_row, args.kept_run);

    uint kept = min(run_length, args.kept_run);
    int wanted = has_row ? int(kept - member * ITEMS) : 0;
    if (has_row) {
        decode_items(region.first_row + slab * width + column);
    }
    barrier();
    first_slot = (slab * kept + member * ITEMS) * width + column;
    [[unroll]] for (uint i = 0; i < ITEMS; i++) {
        uint at = output_index(first_slot + i * width);
        if (int(i) < wanted) {
            write_item(at, items[i]);
        }
    }
    barrier();
    store_region(thread, region, kept);
}
