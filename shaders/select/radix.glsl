// Radix selection: finds the key of a given rank, a digit at a time from the top.
//
// Each round makes a histogram of the next digit, over the keys that match the digits so far, and
// moves into the bin that holds the rank. A search can follow two ranks at once, as a quantile
// needs. They share one histogram until their prefixes part. The includer defines RANKS as 1 or 2.
//
// The state is a gs_search:
//
//     prefixes   for each rank, the bits of its key that are known, with zeros for the others
//     undecided  a mask of those others
//     ranks      each counted among the keys that match its prefix
//     matches    how many keys match the first prefix
//     missing    how many keys stand for NaN or NaT

#include "select/candidates.glsl"
#include "lib/scan.glsl"

const uint BINS = WAYS; // A power of two, and at least THREADS.
const uint OWN_BINS = BINS / THREADS;

shared uint histograms[RANKS * BINS];
shared gs_search narrowed;

// A digit lies within one word of the key, so that no 64-bit arithmetic is needed.
struct Digit {
    bool is_in_low_word;
    uint shift;
    uint values;
};

gs_search new_search() {
    Bits element_bits = Bits(WIDE_KEYS ? ~0u : 0, ~0u << UNIT_SHIFT);
    return gs_search(Bits[](Bits(0), Bits(0)), element_bits, uint[](0, 0), 0, 0);
}

bool has_found_keys(gs_search search) { return search.undecided == Bits(0); }

// Whether the first rank is the last of its matches. That is all that a top k has to know.
bool has_clean_cut(gs_search search) { return search.ranks[0] + 1 == search.matches; }

Digit next_digit(gs_search search) {
    bool is_in_low_word = WIDE_KEYS && search.undecided.y == 0;
    int end = findMSB(is_in_low_word ? search.undecided.x : search.undecided.y) + 1;
    uint shift = max(end - findMSB(BINS), 0);
    return Digit(is_in_low_word, shift, 1u << end - shift);
}

uint histograms_in_use(gs_search search) {
    return RANKS == 2 && !key_equal(search.prefixes[0], search.prefixes[1]) ? 2 : 1;
}

// A barrier must follow.
void clear_histograms(uint thread, gs_search search) {
    for (uint which = 0; which < histograms_in_use(search); which++) {
        [[unroll]] for (uint i = 0; i < OWN_BINS; i++) {
            histograms[which * BINS + i * THREADS + thread] = 0;
        }
    }
}

// Adds the tile's keys to the histograms. A key that differs from the prefix above the digit comes
// out too large for a bin.
void count_tile(gs_search search) {
    Digit digit = next_digit(search);
    [[dont_unroll]] for (uint which = 0; which < histograms_in_use(search); which++) {
        Bits prefix = which == 0 ? search.prefixes[0] : search.prefixes[1];
        [[unroll]] for (uint i = 0; i < ITEMS; i++) {
            Bits difference = keys[i] ^ prefix;
            uint bin = (digit.is_in_low_word ? difference.x : difference.y) >> digit.shift;
            bool high_word_matches = any(bvec2(!digit.is_in_low_word, difference.y == 0));
            if (all(bvec3(is_present(i), high_word_matches, bin < digit.values))) {
                atomicAdd(histograms[which * BINS + bin], 1);
            }
        }
    }
}

uint count_missing(Bits last_present) {
    uint missing = 0;
    [[unroll]] for (uint i = 0; i < ITEMS; i++) {
        missing |= key_less(last_present, keys[i]) ? 1u << i : 0;
    }
    return bitCount(missing & present);
}

// Threads start at different bins of their own, which lie in different banks.
uint sum_bins(uint first) {
    uint sum = 0;
    [[unroll]] for (uint i = 0; i < OWN_BINS; i++) {
        sum += histograms[first + (i ^ first / 32 % OWN_BINS)];
    }
    return sum;
}

// For the thread whose bins, from `first` on, hold the search's rank number `which`. `rank` counts
// from the first of those bins.
void enter_bin(gs_search search, uint which, uint first, uint rank) {
    uint bin = first;
    uint total = 0;
    uint passed = 0;
    [[unroll]] for (uint i = 0; i + 1 < OWN_BINS; i++) {
        total += histograms[first + i];
        bin += uint(total <= rank);
        passed = total <= rank ? total : passed;
    }
    Digit digit = next_digit(search);
    uint bits = bin % BINS << digit.shift;
    narrowed.prefixes[which] =
        search.prefixes[which] | (digit.is_in_low_word ? Bits(bits, 0) : Bits(0, bits));
    narrowed.ranks[which] = rank - passed;
    if (which == 0) {
        narrowed.matches = histograms[bin];
    }
}

// Ends a round. Whatever the histograms hold, it decides at least one bit, so searches always end.
// The whole workgroup calls, after a barrier.
void narrow(uint thread, inout gs_search search) {
    uint in_use = histograms_in_use(search);
    for (uint histogram = 0; histogram < in_use; histogram++) {
        uint first = histogram * BINS + thread * OWN_BINS;
        uint own = sum_bins(first);
        uint before = scan(own).before;
        [[unroll]] for (uint which = 0; which < RANKS; which++) {
            uint rank = search.ranks[which] - before;
            if (min(which, in_use - 1) == histogram && rank < own) {
                enter_bin(search, which, first, rank);
            }
        }
        barrier();
    }
    Digit digit = next_digit(search);
    uint below = (1u << digit.shift) - 1;
    search.undecided &= digit.is_in_low_word ? Bits(below, 0) : Bits(~0u, below);
    search.matches = narrowed.matches;
    [[unroll]] for (uint which = 0; which < RANKS; which++) {
        search.prefixes[which] = narrowed.prefixes[which];
        search.ranks[which] = narrowed.ranks[which];
    }
}
