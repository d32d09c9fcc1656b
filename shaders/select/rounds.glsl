// What the two halves of a round share, when workgroups share a row.

#define RANKS 2
#include "select/radix.glsl"
#include "select/stored_search.glsl"

Word stored_bin(uint search, uint bin) { return word_at(args.histograms, search * 2 * BINS + bin); }

gs_search load_search(uint number) {
    gs_search search = search_at(number).value;
    if (args.is_first_round != 0) {
        search.undecided = new_search().undecided;
        if (args.cut_rank != GS_RANKS_IN_SEARCH) {
            search.ranks = uint[](args.cut_rank, args.cut_rank);
        }
    }
    return search;
}

// The host cannot know when a cut will be clean, so it dispatches every round.
bool can_skip_round(gs_search search) {
    return args.cut_rank != GS_RANKS_IN_SEARCH && has_clean_cut(search);
}
