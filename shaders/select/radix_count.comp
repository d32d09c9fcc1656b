// The first half of a round: each workgroup adds one stretch of a row to its search's histograms.
#version 450
#extension GL_GOOGLE_include_directive : require

#include "vulkan/select/select_constants.h"
#define CONSTANTS gs_radix_constants
#include "select/rounds.glsl"

shared uint missing_in_stretch;

void main() {
    uint thread = gl_LocalInvocationIndex;
    // Neighbouring workgroups read the same stretch for different searches, and so share a cache.
    uvec2 by_search = divide(group_id(), args.searches_per_row);
    uvec2 by_row = divide(by_search.x, ceil_div(most_candidates(), args.stretch));
    uint number = by_search.y * args.rows + by_row.x;
    gs_search search = load_search(number);
    if (can_skip_round(search)) {
        return;
    }
    clear_histograms(thread, search);
    missing_in_stretch = 0;
    barrier();

    Row row = row_at(by_row.x);
    uint begin = by_row.y * args.stretch;
    uint end = min(begin + args.stretch, row.candidates);
    uint missing = 0;
    [[dont_unroll]] for (uint first = begin; first < end; first += TILE) {
        load_tile(thread, row, first, end, Bits(0));
        if (args.is_first_round != 0) {
            missing += count_missing(args.last_present);
        }
        count_tile(search);
    }
    if (missing != 0) {
        atomicAdd(missing_in_stretch, missing);
    }
    barrier();

    for (uint bin = thread; bin < histograms_in_use(search) * BINS; bin += THREADS) {
        if (histograms[bin] != 0) {
            atomicAdd(stored_bin(number, bin).value, histograms[bin]);
        }
    }
    if (thread == 0 && missing_in_stretch != 0) {
        atomicAdd(search_at(number).value.missing, missing_in_stretch);
    }
}
