// Takes every `oversampling`th element of the sorted sample as a splitter, and notes those whose
// key is frequent. One thread serves one splitter.
#version 450
#extension GL_GOOGLE_include_directive : require
#pragma no_baseline

#include "vulkan/sort/sample_constants.h"
#define CONSTANTS gs_splitters_constants
#include "lib/prelude.glsl"
#include "lib/memory.glsl"
#include "lib/items.glsl"
#include "lib/keys.glsl"
#include "sample/sampling.glsl"

Bits sampled_key(uint rank) { return encode(load_element(args.sorted.keys, rank, ELEMENT_SIZE)); }

// How many of the next `room` samples, upwards or downwards from `rank`, have its key.
uint count_copies(uint rank, Bits key, int direction, uint room) {
    uint copies = 0;
    uint step = 1;
    for (; step <= room && key_equal(sampled_key(rank + direction * step), key); step *= 4) {
        copies = step;
    }
    for (step /= 2; copies > 0 && step > 0; step /= 2) {
        uint probe = min(copies + step, room);
        copies = key_equal(sampled_key(rank + direction * probe), key) ? probe : copies;
    }
    return copies;
}

void main() {
    uint number = group_id() * THREADS + gl_LocalInvocationIndex;
    if (number >= args.count) {
        return;
    }
    uint rank = number * args.oversampling;
    uint in_row = rank % args.sampling.per_row;
    Bits key = sampled_key(rank);
    uint before = count_copies(rank, key, -1, in_row);
    uint copies = before + 1 + count_copies(rank, key, 1, args.sampling.per_row - 1 - in_row);
    uint tie = INDEXED ? sampled_position(args.sampling, word_at(args.sorted.indices, rank).value)
                       : before * COPY_UNITS / args.oversampling;
    bool is_frequent = copies > max(args.oversampling / 4, 1);
    uvec2 sharing = uvec2(tie, ceil_div(copies * COPY_UNITS, args.oversampling));
    splitter_at(args.splitters, number).value = uvec4(key, is_frequent ? sharing : uvec2(0));
    if (number == 0) {
        word_at(args.oversize, 0).value = 0;
    }
}
