// The cut that a finished search makes through a row: which keys belong to its k least.
//
// All keys below the cut do. Keys that tie with it fill the places that are left, first come first
// served, which is what keeps top_k stable.

struct Cut {
    Bits last;        // The greatest key that may be kept.
    uint wanted_ties; // Of keys that equal `last`. Zero if they are all kept, and count as below.
};

Cut cut_of(gs_search search) {
    bool is_clean = search.ranks[0] + 1 == search.matches;
    return Cut(search.prefixes[0] | search.undecided, is_clean ? 0 : search.ranks[0] + 1);
}

// Masks of the thread's keys. x: those below the cut; y: its ties.
uvec2 classify_tile(Cut cut) {
    uint within = 0;
    uint ties = 0;
    [[unroll]] for (uint i = 0; i < ITEMS; i++) {
        within |= key_less(cut.last, keys[i]) ? 0 : 1u << i;
    }
    [[dont_flatten]] if (cut.wanted_ties != 0) {
        [[unroll]] for (uint i = 0; i < ITEMS; i++) {
            ties |= key_equal(keys[i], cut.last) ? 1u << i : 0;
        }
    }
    return uvec2(within & ~ties, ties) & present;
}
