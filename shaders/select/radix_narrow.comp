// The second half of a round: one workgroup narrows each search, and clears its histograms.
#version 450
#extension GL_GOOGLE_include_directive : require

#include "vulkan/select/select_constants.h"
#define CONSTANTS gs_radix_constants
#include "select/rounds.glsl"

void main() {
    uint thread = thread_in_lane_order();
    gs_search search = load_search(group_id());
    if (can_skip_round(search)) {
        return;
    }
    [[unroll]] for (uint first = 0; first < 2 * BINS; first += THREADS) {
        histograms[first + thread] = stored_bin(group_id(), first + thread).value;
    }
    [[unroll]] for (uint first = 0; first < 2 * BINS; first += THREADS) {
        stored_bin(group_id(), first + thread).value = 0;
    }
    memoryBarrierBuffer(); // Every thread has read the search before one overwrites it.
    barrier();
    narrow(thread, search);
    if (thread == 0) {
        search_at(group_id()).value = search;
    }
}
