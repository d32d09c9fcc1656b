// Joins the pieces of a bucket that was too large for the finish, so that it becomes a segment.
#version 450
#extension GL_GOOGLE_include_directive : require
#pragma no_baseline

#include "vulkan/sort/sample_constants.h"
#define CONSTANTS gs_bucket_constants
#include "lib/thread_items.glsl"

const uint SHARED_SLOTS = TILE;
#include "lib/shared_items.glsl"
#include "sample/gather_pieces.glsl"
#include "sample/final_buckets.glsl"

void main() {
    uint thread = thread_in_lane_order();
    uvec2 span = own_oversize_span().value;
    [[dont_unroll]] for (uint done = 0; done < span.y; done += TILE) {
        map_bucket(thread, done);
        Sweep sweep = striped_sweep(thread, span.x + done, min(span.y - done, TILE));
        gather_items(thread, sweep);
        store_items(sweep);
        barrier();
    }
}
