// Finds a window's result once its tile is sorted. A cell's rank is its position in that order. The
// window is then a set of ranks, its members, and its k-th smallest cell is the k-th member.
//
// The kernel holds that set in its own way, and defines SCAN_WORDS and these functions, all for the
// window that the thread is serving.

#include "lib/halves.glsl"
#include "windows/results.glsl"

// Where a scan of the ranks may start: a multiple of SCAN_WORDS, and the members in earlier words.
struct Start {
    uint word;
    uint members;
};

uint members_in_word(uint word); // A bit for each of 32 ranks, from 32 * `word`.
Start start_for_member(uint k);  // At or before the k-th member.
Start start_for_rank(uint rank); // At or before that rank.
uint count_present();            // The members that count. They are the first ones.
Bits key_at_rank(uint rank);
Bits own_key_at(uint place); // Of the window's own element, which lies within the borders.

uint tile_words() { return ceil_div(table.tile_cells, 32); }

// The position of the k-th bit that is set, with both counted from 0.
uint find_set_bit(uint bits, uint k) {
    uint position = 0;
    [[unroll]] for (uint width = 16; width > 0; width /= 2) {
        uint lower = bitCount(bits >> position & (1u << width) - 1);
        position += k >= lower ? width : 0;
        k -= k >= lower ? lower : 0;
    }
    return position;
}

// The rank of the k-th member, counted from 0.
uint find_member(uint k) {
    Start start = start_for_member(k);
    k -= start.members;
    uint bits[SCAN_WORDS];
    uint counts[SCAN_WORDS];
    [[unroll]] for (uint i = 0; i < SCAN_WORDS; i++) {
        bits[i] = counts[i] = 0;
    }
    // The test comes first, since lavapipe 22 loses what a thread loaded just before a `break`.
    uint word = start.word;
    [[dont_unroll]] for (uint total = 0; total <= k && word < tile_words(); word += SCAN_WORDS) {
        k -= total;
        total = 0;
        [[unroll]] for (uint i = 0; i < SCAN_WORDS; i++) {
            bits[i] = members_in_word(word + i);
            counts[i] = bitCount(bits[i]);
            total += counts[i];
        }
    }
    word -= SCAN_WORDS;
    [[unroll]] for (uint i = 1; i < SCAN_WORDS; i++) {
        bool is_later = k >= counts[0];
        k -= is_later ? counts[0] : 0;
        word += uint(is_later);
        bits[0] = is_later ? bits[i] : bits[0];
        counts[0] = is_later ? counts[i] : counts[0];
    }
    return 32 * word + find_set_bit(bits[0], k);
}

// How many members have a rank below `rank`, which is at most the tile's cells.
uint count_members_below(uint rank) {
    Start start = start_for_rank(rank);
    uint count = start.members;
    [[dont_unroll]] for (uint word = start.word; 32 * word < rank; word++) {
        uint ranks = min(rank - 32 * word, 32);
        count += bitCount(members_in_word(word) << (32 - ranks));
    }
    return count;
}

// How many of the tile's keys are less than `key`, or with `or_equal` not greater.
uint count_keys_below(Bits key, bool or_equal) {
    uint low = 0;
    for (uint high = table.tile_cells; low < high;) {
        uint probe = (low + high) / 2;
        Bits other = key_at_rank(probe);
        bool is_below = or_equal ? !key_less(key, other) : key_less(other, key);
        low = is_below ? probe + 1 : low;
        high = is_below ? high : probe;
    }
    return low;
}

// The rank of the window's own element, as a float64. Its ties have the ranks from one more than
// the members below them up to the members not above them, and the method weighs those two.
Bits rank_of_own_element(uint corner, uint count) {
    Bits key = own_key_at(corner + table.own_offset);
    if (!has_result(count) || is_missing(key)) {
        return table.missing;
    }
    uint twice = table.low_weight;
    [[dont_unroll]] for (uint end = 0; end < 2; end++) {
        uint weight = end == 0 ? table.low_weight : table.high_weight;
        if (weight != 0) {
            // Cells that are cut off may tie with the greatest integer, but do not count.
            twice += weight * min(count_members_below(count_keys_below(key, end == 1)), count);
        }
    }
    return half_of(twice);
}

void serve_window(Output wanted) {
    bool is_wanted = wanted.position != GS_NO_OUTPUT;
    uint count = is_wanted ? count_present() : 0;
    if (table.writes == GS_WRITES_RANKS) {
        if (is_wanted) {
            WordPair(advance(args.result, wanted.position, 8)).value =
                rank_of_own_element(wanted.corner, count);
        }
        return;
    }
    Bits low = Bits(0);
    Bits high = Bits(0);
    if (has_result(count)) {
        gs_pick pick = pick_for(count);
        [[dont_unroll]] for (uint k = pick.low; k <= pick.high; k++) {
            high = key_at_rank(find_member(k));
            low = mix(low, high, bvec2(k == pick.low));
        }
    }
    if (table.writes == GS_WRITES_PAIRS) {
        write_pair(wanted, count, low, high);
    } else if (is_wanted) {
        write_element(wanted, count, low);
    }
}
