// Adds up how many items of each segment belong in each of its buckets.
#version 450
#extension GL_GOOGLE_include_directive : require

#define CONSTANTS gs_level_constants
#include "sort.glsl"
#include "sampling.glsl"
#include "buckets.glsl"

void main() {
    uint thread = gl_LocalInvocationIndex;
    Tile tile = find_tile();
    if (tile.size == 0) {
        return;
    }
    Sweep sweep = sweep_of(thread, tile.size, tile.begin + thread, THREADS);
    find_buckets(thread, tile, sweep);
    [[unroll]] for (uint i = 0; i < ITEMS; i++) {
        if (reaches(sweep, i)) {
            atomicAdd(counts[buckets[i]], 1);
        }
    }
    barrier();
    if (thread < args.ways && counts[thread] > 0) {
        atomicAdd(counter_of(tile, thread).value, counts[thread]);
    }
}
