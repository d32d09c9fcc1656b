// Sorts one final bucket. Between two neighbouring splitters keys are spread almost evenly, so a
// counting sort puts each within a few places of its own. An odd-even transposition sort of blocks
// does the rest: each thread sorts a chunk of slots, and the chunks shift by half their length
// from round to round.
//
// A bucket that is too uneven for that is sorted by merge path instead, as are a row's first and
// last, which have only one splitter. One that is too large is left to the kernels for segments.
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

// A thread's chunk has ITEMS slots. That is odd, so slots need no padding.
const uint SHIFT = ITEMS / 2;
const uint MOST_ROUNDS = 6;

shared uint unsorted_round;

void read_chunk(uint first) {
    [[unroll]] for (uint i = 0; i < ITEMS; i++) {
        items[i] = read_item(first + i);
    }
}

// Returns whether the tile is sorted in the end. After the first round each chunk holds two sorted
// runs.
bool sort_by_exchanges(uint thread, bool has_chunk) {
    [[dont_unroll]] for (uint round = 0; round < MOST_ROUNDS; round++) {
        uint first = thread * ITEMS + round % 2 * SHIFT;
        if (has_chunk) {
            read_chunk(first);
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
            if (has_chunk && first > 0 && less(read_item(first), read_item(first - 1))) {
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
        own_oversize_span().value = span.y > TILE ? span : uvec2(0);
        if (span.y > TILE) {
            word_at(args.oversize, 0).value = 1;
        }
    }
    if (span.y == 0 || span.y > TILE) {
        return;
    }
    Sweep sweep = striped_sweep(thread, span.x, span.y);
    if (!INDEXED && is_inner && key_equal(low.key, high.key)) {
        [[unroll]] for (uint i = 0; i < ITEMS; i++) {
            items[i] = Item(decode(low.key), 0);
        }
        store_items(sweep);
        return;
    }

    uint chunks = ceil_div(span.y, STRIPE) * 32;
    bool has_chunk = thread < chunks;
    if (has_chunk) {
        gather_items(thread, sweep);
    }
    barrier();
    Sweep binned = Sweep(sweep.first, sweep.step, is_inner ? sweep.reach : 0);
    place_in_bins(thread, chunks * ITEMS, binned, scale_between(low, high, span.y));
    if (thread < SHIFT) {
        write_item(chunks * ITEMS + thread, PADDING);
    }
    unsorted_round = 0;
    barrier();
    if (!is_inner || !sort_by_exchanges(thread, has_chunk)) {
        read_chunk(thread * ITEMS);
        sort_team(thread, thread, chunks, 1, has_chunk, span.y);
        barrier();
        write_items(thread * ITEMS, true);
        barrier();
    }
    if (has_chunk) {
        read_stripe(thread);
        decode_items(by_row.x);
        store_items(sweep);
    }
}
