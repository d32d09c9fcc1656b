// The rolling rank in long windows. As for the cursor, a window is a set of positions in a sorted
// tile, and an element's rank is the number of set bits before its own. Those in earlier words are
// summed from a tree: each entry counts the set bits under the siblings that come before it.
#pragma once

#include "cpu/windows/kernel/cursor.h"

enum {
    DIGIT_BITS = 4,
    FAN_OUT = 1 << DIGIT_BITS,
    MAX_LEVELS = 7, // Enough for 2^32 positions.
};

typedef struct counting_tree {
    uint64_t *words;
    size_t level_count;
    int32_t *levels[MAX_LEVELS]; // The first has an entry for each word.
} counting_tree;

// `change` is 1 for a position that enters, and -1 for one that leaves.
GS_SPECIALIZED void update_tree(const counting_tree *tree, size_t position, int32_t change) {
    static const int32_t step_up[2 * FAN_OUT] = {
        [FAN_OUT] = 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1};
    size_t entry = position / 64;
    tree->words[entry] ^= bit_for(position);
    for (size_t level = 0; level < tree->level_count; level++, entry >>= DIGIT_BITS) {
        int32_t *restrict siblings = tree->levels[level] + (entry / FAN_OUT * FAN_OUT);
        const int32_t *is_later = step_up + (FAN_OUT - 1 - (entry % FAN_OUT));
        GS_UNROLLED_BY(1)
        for (size_t i = 0; i < FAN_OUT; i++) {
            siblings[i] += change * is_later[i];
        }
    }
}

GS_SPECIALIZED key count_before(const counting_tree *tree, size_t position) {
    size_t entry = position / 64;
    key count = (key)count_bits(tree->words[entry] & (bit_for(position) - 1));
    for (size_t level = 0; level < tree->level_count; level++, entry >>= DIGIT_BITS) {
        count += tree->levels[level][entry];
    }
    return count;
}

// Lays out an empty tree at the start of the scratch, and returns where it ends.
static uint32_t *plant_tree(counting_tree *tree, size_t positions, void *scratch) {
    size_t entries = gs_round_up(gs_ceil_div(positions, 64), FAN_OUT);
    *tree = (counting_tree){.words = scratch};
    int32_t *end = (int32_t *)(tree->words + entries);
    for (; entries > 1; entries /= FAN_OUT) {
        entries = gs_round_up(entries, FAN_OUT);
        tree->levels[tree->level_count++] = end;
        end += entries;
    }
    memset(scratch, 0, (size_t)((char *)end - (char *)scratch));
    return (uint32_t *)end;
}

// The sort is stable and an element is the newest in its window, so its ties there all come before
// it. After the tree, the scratch holds where each position's ties start.
static void rank_by_counting_tree(const gs_window_plan *plan, const gs_window_tile *tile,
                                  const uint32_t *positions, gs_standings found, void *scratch) {
    counting_tree tree;
    uint32_t *tie_starts = plant_tree(&tree, tile->width, scratch);
    const key *sorted = (const key *)tile->sorted;
    tie_starts[0] = 0;
    for (uint32_t i = 1, start = 0; i < tile->width; i++) {
        start = sorted[i] == sorted[i - 1] ? start : i;
        tie_starts[i] = start;
    }

    const size_t older = plan->window_cells - 1;
    const size_t length = plan->line_length;
    for (size_t i = 0; i < older; i++) {
        update_tree(&tree, positions[i], 1);
    }
    for (size_t x = 0; x < length; x++) {
        const size_t own = positions[x + older];
        ((key *)found.less)[x] = count_before(&tree, tie_starts[own]);
        ((key *)found.not_greater)[x] = count_before(&tree, own) + 1;
        update_tree(&tree, own, 1);
        update_tree(&tree, positions[x], -1);
    }
}
