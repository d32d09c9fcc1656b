// A whole radix search in one workgroup. The includer says what it looks for, by defining the
// functions that are declared here.

#include "select/radix.glsl"

// If so, the keys stay in registers. Otherwise each round reads them again, perhaps from a cache.
layout(constant_id = 6) const bool FITS_TILE = false;

// Sees each tile of keys once.
void inspect_tile();

// Sets the search's ranks, after every tile was inspected. The whole workgroup calls.
void choose_ranks(uint thread, Row row, inout gs_search search);

bool is_finished(gs_search search);

shared uint varying_bits[2];

// Loads the row, and decides at once the bits that all its keys share, such as the upper ones of
// small integers.
void load_row(uint thread, Row row, inout gs_search search) {
    Bits first = element_at(row, position_in(row, 0));
    load_tile(thread, row, 0, row.candidates, first);
    first = encode(first);
    Bits varies = Bits(0);
    [[unroll]] for (uint i = 0; i < ITEMS; i++) {
        varies |= keys[i] ^ first;
    }
    if (thread < 2) {
        varying_bits[thread] = 0;
    }
    barrier();
    [[unroll]] for (uint word = WIDE_KEYS ? 0 : 1; word < 2; word++) {
#ifdef FAST
        varies[word] = subgroupOr(varies[word]);
        if (gl_SubgroupInvocationID == 0)
#endif
        {
            atomicOr(varying_bits[word], varies[word]);
        }
    }
    barrier();
    search.undecided = Bits(varying_bits[0], varying_bits[1]);
    search.prefixes[0] = search.prefixes[1] = first & ~search.undecided;
}

// The whole workgroup calls.
gs_search search_row(uint thread, Row row) {
    gs_search search = new_search();
    if (FITS_TILE) {
        load_row(thread, row, search);
    }
    bool is_first_round = true;
    [[dont_unroll]] do {
        clear_histograms(thread, search);
        barrier();
        [[dont_unroll]] for (uint first = 0; first < (FITS_TILE ? 1 : row.candidates);
                             first += TILE) {
            if (!FITS_TILE) {
                load_tile(thread, row, first, row.candidates, Bits(0));
            }
            if (is_first_round) {
                inspect_tile();
            }
            count_tile(search);
        }
        barrier();
        if (is_first_round) {
            choose_ranks(thread, row, search);
        }
        narrow(thread, search);
        is_first_round = false;
    } while (!is_finished(search));
    return search;
}
