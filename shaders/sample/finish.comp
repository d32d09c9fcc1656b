// Sorts one bucket. Between two neighbouring splitters keys are spread almost evenly, so counting
// them into as many bins as there are items puts each within a few places of its own. Networks over
// windows, which shift by half their length each round, do the rest.
//
// A bucket that is too uneven for that, or lacks a bound, is sorted by merge path instead. One that
// is too large is left to the kernels for segments.
#version 450
#extension GL_GOOGLE_include_directive : require
#pragma no_baseline

#include "vulkan/sort/sample_constants.h"
#define CONSTANTS gs_bucket_constants
#include "lib/thread_items.glsl"
#include "lib/team_sort.glsl"
#include "sample/sampling.glsl"
#include "sample/gather_pieces.glsl"
#include "sample/final_buckets.glsl"
#include "sample/counting_sort.glsl"

// A thread's window has ITEMS slots. That is odd, so slots need no padding.
const uint SHIFT = ITEMS / 2;
const uint MOST_ROUNDS = 6;

shared uint unsorted_round;

void read_window(uint first) {
    [[unroll]] for (uint i = 0; i < ITEMS; i++) {
        items[i] = read_item(first + i);
    }
}

// Whether the tile is sorted in the end. After the first round each window holds two sorted runs.
bool settle(uint thread, bool has_window) {
    [[dont_unroll]] for (uint round = 0; round < MOST_ROUNDS; round++) {
        uint first = thread * ITEMS + round % 2 * SHIFT;
        if (has_window) {
            read_window(first);
            if (round == 0) {
                sort_thread();
            } else if (round % 2 == 1) {
                merge_thread(ITEMS - SHIFT);
            } else {
                merge_thread(SHIFT);
            }
            write_items(first, true);
        }
        barrier();
        if (round > 0) {
            if (has_window && first > 0 && less(read_item(first), read_item(first - 1))) {
                unsorted_round = round;
            }
            barrier();
            if (unsorted_round != round) {
                return true;
            }
        }
    }
    return false;
}

void main() {
    uint thread = thread_in_lane_order();
    uvec2 by_row = divide(group_id(), args.buckets_per_row);
    bool is_inner = by_row.y > 0 && by_row.y + 1 < args.buckets_per_row;
    Splitter low = load_splitter(args.splitters, group_id());
    Splitter high = load_splitter(args.splitters, group_id() + uint(is_inner));
    uvec2 span = map_bucket(thread, 0);
    if (thread == 0) {
        own_leftover().value = span.y > TILE ? span : uvec2(0);
        if (span.y > TILE) {
            word_at(args.leftovers, 0).value = 1;
        }
    }
    if (span.y == 0 || span.y > TILE) {
        return;
    }
    Sweep sweep = band_sweep(thread, span.x, span.y);
    if (!INDEXED && is_inner && key_equal(low.key, high.key)) {
        [[unroll]] for (uint i = 0; i < ITEMS; i++) {
            items[i] = Item(decode(low.key), 0);
        }
        store_items(sweep);
        return;
    }

    uint windows = ceil_div(span.y, BAND) * 32;
    bool has_window = thread < windows;
    if (has_window) {
        gather_items(thread, sweep);
    }
    barrier();
    Sweep binned = Sweep(sweep.first, sweep.step, is_inner ? sweep.reach : 0);
    place_in_bins(thread, windows * ITEMS, binned, scale_between(low, high, span.y));
    if (thread < SHIFT) {
        write_item(windows * ITEMS + thread, PADDING);
    }
    unsorted_round = 0;
    barrier();
    if (!is_inner || !settle(thread, has_window)) {
        read_window(thread * ITEMS);
        sort_team(thread, thread, windows, 1, has_window, span.y);
        barrier();
        write_items(thread * ITEMS, true);
        barrier();
    }
    if (has_window) {
        read_band(thread);
        decode_items(by_row.x);
        store_items(sweep);
    }
}
