// A merge pass for small arrays, where the number of dispatches matters more than the work.
// One thread serves one item: it counts the items that precede it in every other run, and stores
// it at that rank. Equal keys go in the order of their runs.
#version 450
#extension GL_GOOGLE_include_directive : require

#include "vulkan/sort/merge_constants.h"
#define CONSTANTS gs_merge_by_counting_constants
#include "lib/thread_items.glsl"
#include "merge/pass.glsl"

const uint OTHERS = WAYS - 1;

void main() {
    uint position = group_id() * THREADS + gl_LocalInvocationIndex;
    if (position >= args.pass.rows * args.pass.row_length) {
        return;
    }
    Bits key = load_element(args.source.keys, position, KEY_SIZE);
    items[0] = Item(key, INDEXED ? load_element(args.source.indices, position, 4).y : 0);
    uint row = position / args.pass.row_length;
    uint run = position % args.pass.row_length / args.pass.run;
    Merge merge = find_merge(row, span_of_row(row), run / args.pass.ways);
    uint own_way = run % args.pass.ways;

    // In an earlier run an equal key precedes this one, so the search is for the next key up. The
    // greatest key has no next, and follows all of such a run.
    bool is_greatest = key_equal(key, PADDING.key);
    Bits next_key = key_add(key, Bits(WIDE_KEYS ? 1 : 0, WIDE_KEYS ? 0 : 1));
    uint rank = position - run_begin(merge, own_way);
    uint cursors[OTHERS];
    uint ends[OTHERS];
    Bits bounds[OTHERS];
    [[unroll]] for (uint i = 0; i < OTHERS; i++) {
        bool earlier = i < own_way;
        uint begin = earlier ? run_begin(merge, i) : run_begin(merge, i + 1);
        ends[i] = earlier ? run_begin(merge, i + 1) : run_begin(merge, i + 2);
        cursors[i] = earlier && is_greatest ? ends[i] : begin;
        bounds[i] = mix(key, next_key, bvec2(earlier));
        rank -= begin;
    }

    // The binary searches advance together, so that their loads overlap.
    for (uint step = 1u << findMSB(args.pass.run); step > 0; step /= 2) {
        [[unroll]] for (uint i = 0; i < OTHERS; i++) {
            uint probe = min(cursors[i] + step, ends[i]);
            cursors[i] = key_less(key_before(probe), bounds[i]) ? probe : cursors[i];
        }
    }
    [[unroll]] for (uint i = 0; i < OTHERS; i++) {
        rank += cursors[i];
    }
    decode_items(row);
    uint target = output_position(merge, rank, args.target.inner);
    store_items(Sweep(target, 0, 1));
}
