// A merge pass for small arrays, where the number of dispatches matters more than the work.
// One thread serves one item: it counts the items that precede it in every other run, and stores
// it at that rank. Equal keys go in the order of their runs.
#version 450
#extension GL_GOOGLE_include_directive : require

#include "sort.glsl"
#include "merges.glsl"

const uint OTHERS = WAYS - 1;

void main() {
    uint position = group_id() * THREADS + gl_LocalInvocationIndex;
    if (position >= pass.rows * pass.source_length) {
        return;
    }
    Item item = load_item(position);
    Merge merge = find_merge(position / pass.source_length,
                             position % pass.source_length / (pass.run * pass.ways));
    uint own_way = (position - merge.begin) / pass.run;

    uint before[OTHERS];
    [[unroll]] for (uint i = 0; i < OTHERS; i++) {
        before[i] = 0;
    }
    // The binary searches advance together, so that their loads overlap.
    for (uint step = 1u << findMSB(pass.run); step > 0; step /= 2) {
        Bits probes[OTHERS];
        [[unroll]] for (uint i = 0; i < OTHERS; i++) {
            uint way = i < own_way ? i : i + 1;
            bool within = before[i] + step <= run_length(merge, way);
            probes[i] = load_key(within ? run_begin(merge, way) + before[i] + step - 1 : position);
        }
        [[unroll]] for (uint i = 0; i < OTHERS; i++) {
            uint way = i < own_way ? i : i + 1;
            bool within = before[i] + step <= run_length(merge, way);
            bool precedes =
                i < own_way ? !key_less(item.key, probes[i]) : key_less(probes[i], item.key);
            before[i] += within && precedes ? step : 0;
        }
    }

    uint rank = position - run_begin(merge, own_way);
    [[unroll]] for (uint i = 0; i < OTHERS; i++) {
        rank += before[i];
    }
    if (rank < pass.kept_run) {
        store_item(output_position(merge, rank), item, merge.row);
    }
}
