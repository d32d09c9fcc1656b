// Long windows, and large footprints. In a sorted tile, a window is a set of positions, which is
// kept as bits. A step along a line sets one bit and clears one for each run of the window, so the
// wanted element moves by no more set bits than that. A cursor follows it from word to word.
#pragma once

#include "cpu/simd/set_bits.h"

typedef struct cursor {
    uint64_t *words;
    // A bit for each word that is not empty. Where a series zigzags, its window has two clusters
    // of positions, and the median crosses the gap between them at every step.
    uint64_t *occupied;
    size_t word;
    size_t below; // The set bits in earlier words.
} cursor;

static inline uint64_t bit_for(size_t position) {
    return UINT64_C(1) << (position % 64);
}

static inline size_t count_bits(uint64_t word) {
    return (size_t)GS_POPCOUNT_64(word);
}

GS_SPECIALIZED void enter(cursor *c, size_t position) {
    const size_t word = position / 64;
    const uint64_t before = c->words[word];
    c->words[word] = before | bit_for(position);
    c->below += word < c->word;
    if (!GS_LIKELY(before != 0)) {
        c->occupied[word / 64] |= bit_for(word);
    }
}

GS_SPECIALIZED void leave(cursor *c, size_t position) {
    const size_t word = position / 64;
    const uint64_t after = c->words[word] ^ bit_for(position);
    c->words[word] = after;
    c->below -= word < c->word;
    if (!GS_LIKELY(after != 0)) {
        c->occupied[word / 64] ^= bit_for(word);
    }
}

// These two need such a word to exist.
static inline size_t next_occupied(const uint64_t *occupied, size_t word) {
    size_t i = (word + 1) / 64;
    uint64_t later = occupied[i] & -bit_for(word + 1);
    while (later == 0) {
        later = occupied[++i];
    }
    return (i * 64) + (size_t)GS_TRAILING_ZEROS(later);
}

static inline size_t previous_occupied(const uint64_t *occupied, size_t word) {
    size_t i = word / 64;
    uint64_t earlier = occupied[i] & (bit_for(word) - 1);
    while (earlier == 0) {
        earlier = occupied[--i];
    }
    return (i * 64) + 63 - (size_t)GS_LEADING_ZEROS(earlier);
}

// The place of the set bit that has `rank` below it. Three halvings leave a byte, for a table.
static inline size_t select_bit(uint64_t word, size_t rank) {
    size_t place = 0;
    GS_UNROLLED
    for (size_t half = 32; half >= 8; half /= 2) {
        const size_t in_half = count_bits((word >> place) & (bit_for(half) - 1));
        const size_t is_higher = -(size_t)(rank >= in_half);
        rank -= in_half & is_higher;
        place += half & is_higher;
    }
    return place + ((set_bits[(word >> place) & 0xFF] >> (8 * rank)) & 7);
}

// Returns the position of the window's element of that rank.
GS_SPECIALIZED size_t seek(cursor *c, size_t rank) {
    while (c->below > rank) {
        c->word = previous_occupied(c->occupied, c->word);
        c->below -= count_bits(c->words[c->word]);
    }
    for (size_t here = 0; c->below + (here = count_bits(c->words[c->word])) <= rank;) {
        c->below += here;
        c->word = next_occupied(c->occupied, c->word);
    }
    return (c->word * 64) + select_bit(c->words[c->word], rank - c->below);
}

GS_SPECIALIZED size_t next_position(const cursor *c, size_t position) {
    const uint64_t later = c->words[c->word] >> (position % 64) >> 1;
    if (GS_LIKELY(later != 0)) {
        return position + 1 + (size_t)GS_TRAILING_ZEROS(later);
    }
    const size_t word = next_occupied(c->occupied, c->word);
    return (word * 64) + (size_t)GS_TRAILING_ZEROS(c->words[word]);
}

// `positions` and the selection start at the line's first window. Before each step, the set lacks
// the last cell of each run.
GS_SPECIALIZED void follow_line(cursor c, const uint32_t *positions, const key *sorted,
                                gs_selection selection, size_t length, const gs_cell_run *runs,
                                size_t run_count) {
    for (const gs_cell_run *run = runs; run < runs + run_count; run++) {
        for (size_t i = 0; i + 1 < run->length; i++) {
            enter(&c, positions[run->offset + i]);
        }
    }
    for (size_t x = 0; x < length; x++, positions++) {
        for (const gs_cell_run *run = runs; run < runs + run_count; run++) {
            enter(&c, positions[(size_t)run->offset + run->length - 1]);
        }
        const size_t found =
            seek(&c, selection.ranks ? (size_t)selection.ranks[x] : selection.rank);
        ((key *)selection.keys)[x] = sorted[found];
        if (selection.next_keys) {
            ((key *)selection.next_keys)[x] = sorted[next_position(&c, found)];
        }
        for (const gs_cell_run *run = runs; run < runs + run_count; run++) {
            leave(&c, positions[run->offset]);
        }
    }
}

// The scratch holds the words, and the bits that say which are occupied.
static void select_by_cursor(const gs_window_plan *plan, const gs_window_tile *tile,
                             const uint32_t *positions, const gs_selection *selection,
                             void *scratch) {
    const size_t word_count = (tile->width / 64) + 1;
    uint64_t *words = scratch;
    memset(words, 0, (word_count + (word_count / 64) + 1) * sizeof *words);
    cursor c = {words, words + word_count, 0, 0};
    enter(&c, tile->width); // So that every element has a next one.
    const key *sorted = (const key *)tile->sorted;
    if (plan->run_count == 1) {
        const gs_cell_run run = plan->runs[0];
        follow_line(c, positions, sorted, *selection, plan->line_length, &run, 1);
    } else {
        follow_line(c, positions, sorted, *selection, plan->line_length, plan->runs,
                    plan->run_count);
    }
}
