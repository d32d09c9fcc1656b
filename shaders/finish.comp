// Sorts one bucket. Between two neighbouring splitters keys are spread almost evenly, so counting
// them into as many bins as there are items puts each within a few places of its own. Networks over
// windows, which shift by half their length each round, do the rest.
//
// A bucket that is too large, too uneven or without both bounds is left to the merge-path kernels.
#version 450
#extension GL_GOOGLE_include_directive : require

#define CONSTANTS gs_finish_constants
#include "sort.glsl"
#include "sampling.glsl"
#include "scan.glsl"

const uint CELLS = TILE + ITEMS; // ITEMS is odd, so windows are free of bank conflicts.
#include "cells.glsl"
#include "networks.glsl"

const uint MOST_ROUNDS = 8;

shared uint unsorted_round;

// A number that rises with the order of the items in a bucket that has `one_key`, or not.
uint64_t measure(Item item, bool one_key) {
    if (WIDE_KEYS) {
        return INDEXED && one_key ? uint64_t(item.index) : packUint2x32(item.key);
    }
    return INDEXED ? uint64_t(item.key.y) * args.target.original_length + item.index
                   : uint64_t(item.key.y);
}

// Maps measures from `least` on linearly to bins.
struct Scale {
    uint64_t least;
    bool one_key;
    uint shift;
    uint factor;
    uint last_bin;
};

// The top 32 bits that the bucket's range uses.
uint leading_bits(uint64_t distance, uint shift) {
    return INDEXED || WIDE_KEYS ? uint(distance << shift >> 32) : uint(distance) << shift - 32;
}

Scale scale_between(Splitter low, Splitter high, uint bins) {
    bool one_key = key_equal(low.key, high.key);
    uint last_index = args.target.original_length;
    uint64_t least = measure(Item(low.key, low.copies > 0 ? low.tie : 0), one_key);
    uint64_t most = measure(Item(high.key, high.copies > 0 ? high.tie : last_index), one_key);
    uint64_t range = (most - least) | 1;
    uvec2 words = unpackUint2x32(range);
    uint shift = words.y > 0 ? 31 - findMSB(words.y) : 63 - findMSB(words.x);
    float factor = float(bins) * 4294967296.0 / float(leading_bits(range, shift));
    return Scale(least, one_key, shift, uint(factor), bins - 1);
}

uint bin_of(Item item, Scale scale) {
    uint share = leading_bits(measure(item, scale.one_key) - scale.least, scale.shift);
    return min(high_product(share, scale.factor), scale.last_bin);
}

// Writes `items` to the tile in the order of their bins. The counts use the same memory meanwhile.
void place_in_bins(uint thread, Sweep sweep, Scale scale, bool has_window) {
    uint first_bin = thread * ITEMS;
    [[unroll]] for (uint i = 0; i < ITEMS; i++) {
        if (has_window) {
            tile[first_bin + i] = 0;
        }
    }
    barrier();
    uint slots[ITEMS];
    [[unroll]] for (uint i = 0; i < ITEMS; i++) {
        if (reaches(sweep, i)) {
            uint bin = bin_of(items[i], scale);
            slots[i] = atomicAdd(tile[bin], 1) << 16 | bin;
        }
    }
    barrier();
    uint sum = 0;
    if (has_window) {
        [[unroll]] for (uint i = 0; i < ITEMS; i++) {
            sum += tile[first_bin + i];
        }
    }
    sum = sum_before(sum);
    if (has_window) {
        [[unroll]] for (uint i = 0; i < ITEMS; i++) {
            uint count = tile[first_bin + i];
            tile[first_bin + i] = sum;
            sum += count;
        }
    }
    barrier();
    [[unroll]] for (uint i = 0; i < ITEMS; i++) {
        if (reaches(sweep, i)) {
            slots[i] = tile[slots[i] & 0xFFFF] + (slots[i] >> 16);
        }
    }
    barrier();
    [[unroll]] for (uint i = 0; i < ITEMS; i++) {
        if (reaches(sweep, i)) {
            write_item(slots[i], items[i]);
        }
    }
}

// Whether the tile is sorted in the end.
bool settle(uint thread, bool has_window) {
    [[dont_unroll]] for (uint round = 0; round < MOST_ROUNDS; round++) {
        uint first = thread * ITEMS + round % 2 * (ITEMS / 2);
        if (has_window) {
            [[unroll]] for (uint i = 0; i < ITEMS; i++) {
                items[i] = read_item(first + i);
            }
            sort_thread();
            [[unroll]] for (uint i = 0; i < ITEMS; i++) {
                write_item(first + i, items[i]);
            }
        }
        barrier();
        if (round > 0) {
            if (has_window && first > 0 && less(items[0], read_item(first - 1))) {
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

// The kernel that follows takes a short list of what fits its tile. The host sees to the rest.
void leave(uint bucket, uvec2 span) {
    bool fits = span.y <= args.longest_listed;
    uint place = fits ? atomicAdd(word_at(args.leftovers, 1).value, 1) : args.most_listed;
    if (place >= args.most_listed) {
        atomicAdd(word_at(args.leftovers, 0).value, 1);
        place = args.most_listed + bucket;
    }
    span_at(args.leftovers, 1 + place).value = span;
}

void main() {
    uint thread = thread_in_lane_order();
    uint bucket = group_id();
    uvec2 by_row = divide(bucket, args.buckets_per_row);
    bool is_inner = by_row.y > 0 && by_row.y + 1 < args.buckets_per_row;
    uvec2 span = span_at(args.spans, bucket).value;
    Splitter low = load_splitter(args.splitters, bucket);
    Splitter high = load_splitter(args.splitters, bucket + uint(is_inner));

    bool is_sorted = span.y == 0;
    if (is_inner && span.y > 0 && span.y <= TILE) {
        Sweep sweep = sweep_of(thread, span.y, span.x + thread, THREADS);
        load_keys(sweep, args.source.keys);
        load_indices(sweep, args.source.indices, 0);
        is_sorted = !INDEXED && key_equal(low.key, high.key);
        if (!is_sorted) {
            uint windows = ceil_div(span.y, ITEMS);
            Scale scale = scale_between(low, high, windows * ITEMS);
            place_in_bins(thread, sweep, scale, thread < windows);
            if (span.y + thread < (windows + 1) * ITEMS) {
                write_item(span.y + thread, PADDING);
            }
            unsorted_round = 0;
            barrier();
            is_sorted = settle(thread, thread < windows);
            [[unroll]] for (uint i = 0; i < ITEMS; i++) {
                if (reaches(sweep, i)) {
                    items[i] = read_item(thread + i * THREADS);
                }
            }
        }
        if (is_sorted) {
            decode_items(by_row.x);
            store_items(sweep);
        }
    }
    if (!is_sorted && thread == 0) {
        leave(bucket, span);
    }
}
