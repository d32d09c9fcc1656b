// Finds the few keys that could be among the smallest.
#pragma once

#include "cpu/kernel/sort_keys.h"

// Returns a key that at least `keep` keys do not exceed. The keys are dealt into piles, and the
// bound is the `keep`-th smallest of the piles' minima. With twice as many piles as `keep`, only
// about 1.4 * `keep` random keys lie within it.
static key find_bound(const key *keys, size_t count, size_t keep, key *minima) {
    const size_t piles = gs_round_up(2 * keep, LANES);
    if (count < 2 * piles) {
        return KEY_MAX;
    }
    for (size_t pile = 0; pile < piles; pile += LANES) {
        // The piles include the very last keys, because those are the smallest of a falling row.
        const size_t last = count - piles + pile;
        vec least = vec_load(keys + last);
        for (size_t i = pile; i + piles <= last; i += piles) {
            least = vec_min(least, vec_load(keys + i));
        }
        vec_store(minima + pile, least);
    }
    sort_keys(minima, minima + piles, piles, &(gs_lookahead){0});
    return minima[keep - 1];
}

static size_t find_candidates(uint64_t *positions, const void *keys, size_t count, size_t keep) {
    const key bound = find_bound(keys, count, keep, (key *)positions);
    size_t found = 0;
    size_t start = 0;
    for (; start < count && found < keep; start += MASK_KEYS) {
        uint64_t bits = ~compare_to_mask((const key *)keys + start, EXCEEDS, &bound, 0);
        for (bits &= mask_of_first(count - start); bits && found < keep; bits &= bits - 1) {
            positions[found++] = start + (size_t)GS_TRAILING_ZEROS(bits);
        }
    }
    // Ties go to the earlier key. So once `keep` keys are found, a later one must be below the
    // bound.
    for (start = positions[keep - 1] + 1; start < count && bound != KEY_MIN; start += MASK_KEYS) {
        uint64_t bits = ~compare_to_mask((const key *)keys + start, EXCEEDS, &(key){bound - 1}, 0);
        for (bits &= mask_of_first(count - start); bits; bits &= bits - 1) {
            positions[found++] = start + (size_t)GS_TRAILING_ZEROS(bits);
        }
    }
    return found;
}

// Folds LANES vectors into one, in which lane i has the least key of vector i.
GS_SPECIALIZED vec least_of_each(vec *v) {
    GS_UNROLLED
    for (size_t stage = 1; stage <= log2_of(LANES); stage++) {
        const size_t distance = LANES >> stage;
        GS_UNROLLED
        for (size_t i = 0; i < distance; i++) {
            vec_exchange(&v[i], &v[i + distance], distance);
            v[i] = vec_min(v[i], v[i + distance]);
        }
    }
    return v[0];
}

static void find_minima(void *minima, const void *keys, size_t count, size_t cell) {
    const key *next = keys;
    size_t done = 0;
    for (; (done + LANES) * cell <= count; done += LANES) {
        vec v[LANES];
        GS_UNROLLED
        for (size_t i = 0; i < LANES; i++, next += cell) {
            v[i] = vec_load(next);
            for (size_t j = LANES; j < cell; j += LANES) {
                v[i] = vec_min(v[i], vec_load(next + j));
            }
        }
        vec_store((key *)minima + done, least_of_each(v));
    }
    for (; done * cell < count; done++, next += cell) {
        key least = KEY_MAX;
        for (size_t i = 0; i < gs_min(cell, count - (done * cell)); i++) {
            least = next[i] < least ? next[i] : least;
        }
        ((key *)minima)[done] = least;
    }
}
