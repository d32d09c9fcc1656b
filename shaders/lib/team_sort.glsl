// Sorts a run in the registers of a team of consecutive threads: by a network in each thread, by
// shuffles among each `lanes` of them, and then by merge path.

const uint SHARED_SLOTS = PADDED_TILE;
#include "lib/merge_path.glsl"
#include "lib/networks.glsl"

// `member` numbers the threads of a team. Afterwards member m holds the sorted items from number
// m * ITEMS on, though those past the first `wanted` may be missing. The whole workgroup calls.
void sort_team(uint thread, uint member, uint team_size, uint lanes, bool has_run, uint wanted) {
    sort_thread();
#ifdef FAST
    if (ITEMS == 1u << ITEMS_LOG2) {
        merge_lanes(lanes);
    }
#endif
    uint team_end = has_run ? thread - member + team_size : 0;
    [[dont_unroll]] for (uint span = lanes; span < team_size; span *= 2) {
        uint first = thread - (member & (2 * span - 1));
        merge_threads(thread, first, min(first + span, team_end), min(first + 2 * span, team_end),
                      wanted);
    }
}
