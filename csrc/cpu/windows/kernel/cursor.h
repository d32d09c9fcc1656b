// Long windows, and large footprints. In a sorted tile, a window is a set of positions, which is
// kept as bits. A step along a line sets one bit and clears one for each run of the window, so the
// wanted element moves by no more set bits than that. A cursor follows it.
#pragma once

typedef struct cursor {
    uint64_t *words;
    // A bit for each word that is not empty. Where a series zigzags, its window has two clusters
    // of positions, and the median crosses the gap between them at every step.
    uint64_t *occupied;
    size_t position;
    size_t word;  // The position's. It seldom changes, so a step can load it without waiting.
    size_t below; // The set bits at lower positions.
} cursor;

static inline uint64_t bit_for(size_t position) {
    return UINT64_C(1) << (position % 64);
}

static inline size_t lowest_bit(uint64_t word) {
    return (size_t)GS_TRAILING_ZEROS(word);
}

static inline size_t highest_bit(uint64_t word) {
    return 63 ^ (size_t)GS_LEADING_ZEROS(word);
}

static inline size_t count_bits(uint64_t word) {
    return (size_t)GS_POPCOUNT_64(word);
}

GS_SPECIALIZED void enter(cursor *c, size_t position) {
    const size_t word = position / 64;
    const uint64_t before = c->words[word];
    c->words[word] = before | bit_for(position);
    c->below += position < c->position;
    if (!GS_LIKELY(before != 0)) {
        c->occupied[word / 64] |= bit_for(word);
    }
}

GS_SPECIALIZED void leave(cursor *c, size_t position) {
    const size_t word = position / 64;
    const uint64_t after = c->words[word] ^ bit_for(position);
    c->words[word] = after;
    c->below -= position < c->position;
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
    return (i * 64) + lowest_bit(later);
}

static inline size_t previous_occupied(const uint64_t *occupied, size_t word) {
    size_t i = word / 64;
    uint64_t earlier = occupied[i] & (bit_for(word) - 1);
    while (earlier == 0) {
        earlier = occupied[--i];
    }
    return (i * 64) + highest_bit(earlier);
}

// The set bit that has `skipped` others between it and the given word's `bits`, which it may be
// among. The first function looks upwards, and the second downwards.
GS_SPECIALIZED size_t find_above(const cursor *c, size_t word, uint64_t bits, size_t skipped) {
    while (count_bits(bits) <= skipped) {
        skipped -= count_bits(bits);
        word = next_occupied(c->occupied, word);
        bits = c->words[word];
    }
    for (; skipped > 0; skipped--) {
        bits &= bits - 1;
    }
    return (word * 64) + lowest_bit(bits);
}

GS_SPECIALIZED size_t find_below(const cursor *c, size_t word, uint64_t bits, size_t skipped) {
    while (count_bits(bits) <= skipped) {
        skipped -= count_bits(bits);
        word = previous_occupied(c->occupied, word);
        bits = c->words[word];
    }
    for (; skipped > 0; skipped--) {
        bits ^= bit_for(highest_bit(bits));
    }
    return (word * 64) + highest_bit(bits);
}

// Moves the cursor to the window's element of that rank.
GS_SPECIALIZED void seek(cursor *c, size_t rank) {
    const uint64_t bits = c->words[c->word];
    const uint64_t above = bits & (UINT64_MAX << (c->position % 64));
    const uint64_t below = bits ^ above;
    const ptrdiff_t distance = (ptrdiff_t)(rank - c->below);
    c->below = rank;
    // Mostly the element is the nearest set bit on one side or the next, within the same word.
    // Which of those it is cannot be predicted, so this takes no branch to find out.
    const uint64_t goes_down = -(uint64_t)(distance < 0);
    const uint64_t not_passed = above & (above - (uint64_t)distance);
    const uint64_t candidates = not_passed ^ ((not_passed ^ below) & goes_down);
    if (GS_LIKELY(candidates != 0 && (size_t)(distance + 1) <= 2)) {
        const size_t up = lowest_bit(candidates);
        const size_t down = highest_bit(candidates);
        c->position = (c->word * 64) + (up ^ ((up ^ down) & goes_down));
        return;
    }
    c->position = distance < 0 ? find_below(c, c->word, below, (size_t)(-1 - distance))
                               : find_above(c, c->word, above, (size_t)distance);
    c->word = c->position / 64;
}

GS_SPECIALIZED size_t next_position(const cursor *c) {
    return find_above(c, c->word, c->words[c->word] & (~UINT64_C(1) << (c->position % 64)), 0);
}

// `positions` and the selection start at the line's first window. Before each step, the set lacks
// the last cell of each run.
GS_SPECIALIZED void follow(cursor c, const uint32_t *positions, const key *sorted,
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
        seek(&c, selection.ranks ? (size_t)selection.ranks[x] : selection.rank);
        ((key *)selection.keys)[x] = sorted[c.position];
        if (selection.next_keys) {
            ((key *)selection.next_keys)[x] = sorted[next_position(&c)];
        }
        for (const gs_cell_run *run = runs; run < runs + run_count; run++) {
            leave(&c, positions[run->offset]);
        }
    }
}

// The scratch holds the words, and the bits that say which are occupied.
static void select_by_cursor(const gs_window_plan *plan, const gs_window_tile *tile,
                             const uint32_t *positions, const gs_selection *selection,
                             size_t length, void *scratch) {
    const size_t word_count = (tile->width / 64) + 1;
    uint64_t *words = scratch;
    memset(words, 0, (word_count + (word_count / 64) + 1) * sizeof *words);
    cursor c = {words, words + word_count, 0, 0, 0};
    enter(&c, tile->width); // So that every element has a next one.
    const key *sorted = (const key *)tile->sorted;
    if (plan->run_count == 1) {
        const gs_cell_run run = plan->runs[0];
        follow(c, positions, sorted, *selection, length, &run, 1);
    } else {
        follow(c, positions, sorted, *selection, length, plan->runs, plan->run_count);
    }
}
