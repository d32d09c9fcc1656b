// Groups of words whose prefixes tie.
#pragma once

#include "cpu/kernel/lanes.h"

static size_t find_tie(const void *words, size_t begin, size_t count, size_t distance,
                       unsigned index_bits) {
    const vec index_mask = vec_broadcast((key)gs_index_mask(index_bits));
    for (size_t i = begin; i + distance < count; i += LANES) {
        const key *next = (const key *)words + i;
        const unsigned ties =
            vec_equal(vec_load(next) | index_mask, vec_load(next + distance) | index_mask);
        if (ties) {
            const size_t first = i + (size_t)GS_TRAILING_ZEROS(ties);
            return first + distance < count ? first : count;
        }
    }
    return count;
}

// Each key moves forward past the smaller keys after it, and back past the greater ones before it.
// Counting those takes more comparisons than an insertion sort, but no branch depends on one.
static void count_moves(key *moves, const key *keys, size_t count, size_t longest) {
    for (size_t i = 0; i < count; i += LANES) {
        const lanes own = *(const lanes *)(keys + i);
        lanes move = {0};
        for (size_t distance = 1; distance < longest; distance++) {
            move += (*(const lanes *)(keys + i - distance) > own) -
                    (own > *(const lanes *)(keys + i + distance));
        }
        *(lanes *)(moves + i) = move;
    }
}

GS_SPECIALIZED void move_words(char *words, size_t word_size, const key *moves, size_t count) {
    char before[GS_TIE_BATCH * sizeof(int64_t)];
    memcpy(before, words, count * word_size);
    for (size_t i = 0; i < count; i++) {
        memcpy(words + ((i + (size_t)moves[i]) * word_size), before + (i * word_size), word_size);
    }
}

static void order_groups(void *words, size_t word_size, const void *keys, size_t count,
                         size_t longest) {
    // No key passes the padding, so every move stays in range even if the keys break the promise.
    key padded[GS_MAX_SMALL_GROUP + GS_TIE_BATCH + GS_MAX_SMALL_GROUP + LANES];
    key *first = padded + GS_MAX_SMALL_GROUP;
    memcpy(first, keys, count * sizeof(key));
    for (size_t i = 0; i < longest; i += LANES) {
        vec_store(first - i - LANES, vec_broadcast(KEY_MIN));
        vec_store(first + count + i, vec_broadcast(KEY_MAX));
    }
    key moves[GS_TIE_BATCH];
    count_moves(moves, first, count, longest);
    if (word_size == 4) {
        move_words(words, 4, moves, count);
    } else {
        move_words(words, 8, moves, count);
    }
}
