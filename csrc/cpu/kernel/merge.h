// Merges sorted runs without a branch on any key.
//
// A step compares the next STEP keys of one run with those of the other, reversed: the diagonal of
// the merge path (Odeh et al., "Merge Path", 2012). The minima are the next STEP outputs, as a
// bitonic sequence, and the number of comparisons won is the split, which advances both runs.
#pragma once

#include "cpu/kernel/lanes.h"
#include "cpu/kernel/network.h"

// Sorts one bitonic sequence that runs through all lanes of v[0 .. MERGE_VECTORS).
GS_SPECIALIZED void sort_bitonic(vec *v) {
    sort_bitonic_columns(v, MERGE_VECTORS, MERGE_VECTORS);
    GS_UNROLLED
    for (size_t i = 0; i < MERGE_VECTORS; i += 2) {
        GS_UNROLLED
        for (size_t stage = 1; stage <= log2_of(LANES); stage++) {
            vec_exchange(&v[i], &v[i + 1], LANES >> stage);
            order(&v[i], &v[i + 1]);
        }
        vec_zip(&v[i], &v[i + 1]);
    }
}

enum {
    STEP = MERGE_VECTORS * LANES
};

GS_SPECIALIZED void load_step(vec *v, const key *keys) {
    GS_UNROLLED
    for (size_t i = 0; i < MERGE_VECTORS; i++) {
        v[i] = vec_load(keys + (i * LANES));
    }
}

GS_SPECIALIZED void load_padded_step(vec *v, const key *keys, size_t count) {
    if (count >= STEP) {
        load_step(v, keys);
        return;
    }
    GS_UNROLLED
    for (size_t i = 0; i < MERGE_VECTORS; i++) {
        const size_t first = gs_min(i * LANES, count);
        v[i] = vec_load_first(keys + first, gs_min(count - first, LANES));
    }
}

// Sorts a bitonic sequence, and stores its first `count` keys.
GS_SPECIALIZED void finish_step(key *keys, vec *v, size_t count) {
    sort_bitonic(v);
    GS_UNROLLED
    for (size_t i = 0; i < MERGE_VECTORS; i++) {
        if ((i + 1) * LANES <= count) {
            vec_store(keys + (i * LANES), v[i]);
        } else if (i * LANES < count) {
            vec_store_first(keys + (i * LANES), v[i], count - (i * LANES));
        }
    }
}

// Leaves in `a` the lower or the upper half of all the keys, as a bitonic sequence. Returns how
// many of the lower half come from `b`, which is also how many of the upper half come from `a`.
GS_SPECIALIZED size_t split_step(vec *a, const vec *b, bool upper) {
    size_t split = 0;
    GS_UNROLLED
    for (size_t i = 0; i < MERGE_VECTORS; i++) {
        const vec opposite = vec_flip(b[MERGE_VECTORS - 1 - i], LANES - 1);
        split += count_lanes(vec_greater(a[i], opposite));
        a[i] = upper ? vec_max(a[i], opposite) : vec_min(a[i], opposite);
    }
    return split;
}

// Writes the first `count` keys of the merge, however short the runs are.
GS_SPECIALIZED void merge_front(key *target, size_t count, const key *a, size_t a_length,
                                const key *b, size_t b_length) {
    while (a_length != 0 && b_length != 0) {
        vec low[MERGE_VECTORS];
        vec other[MERGE_VECTORS];
        load_padded_step(low, a, a_length);
        load_padded_step(other, b, b_length);
        const size_t from_b = split_step(low, other, false);
        finish_step(target, low, count);
        if (count <= STEP) {
            return;
        }
        // Padding of `a` can be taken in place of a real key of `b` only if that key is KEY_MAX
        // too. All that follows is then KEY_MAX, so the output is still right.
        const size_t from_a = gs_min(STEP - from_b, a_length);
        a += from_a;
        a_length -= from_a;
        b += from_b;
        b_length -= from_b;
        target += STEP;
        count -= STEP;
    }
    memcpy(target, a_length != 0 ? a : b, count * sizeof(key));
}

// Where a merge has got to from one end.
typedef struct cursor {
    const key *a;
    const key *b;
    key *target;
} cursor;

// Loads the next outputs from one end, as a bitonic sequence, and moves the cursor past them.
GS_SPECIALIZED void advance(vec *v, cursor *at, bool backwards) {
    vec other[MERGE_VECTORS];
    load_step(v, at->a - (backwards ? STEP : 0));
    load_step(other, at->b - (backwards ? STEP : 0));
    const size_t split = split_step(v, other, backwards);
    *at = backwards ? (cursor){at->a - split, at->b - STEP + split, at->target - STEP}
                    : (cursor){at->a + STEP - split, at->b + split, at->target + STEP};
}

// Merges from the front and from the back at once. Each step waits for the split of the one before
// it, so two independent chains keep the processor busy: one end's outputs are sorted while the
// other end waits.
GS_SPECIALIZED void step_from_both_ends(cursor *front, cursor *back, size_t steps,
                                        gs_lookahead *ahead) {
    vec low[MERGE_VECTORS];
    vec high[MERGE_VECTORS];
    advance(low, front, false);
    for (;;) {
        advance(high, back, true);
        finish_step(front->target - STEP, low, STEP);
        if (--steps == 0) {
            break;
        }
        advance(low, front, false);
        finish_step(back->target, high, STEP);
        gs_look_ahead(ahead);
    }
    finish_step(back->target, high, STEP);
}

// Compares through the vector operations, because they may order the keys as doubles.
static inline bool in_order(key first, key second) {
    return !vec_greater(vec_broadcast(first), vec_broadcast(second));
}

static void merge(key *target, const key *a, size_t a_length, const key *b, size_t b_length,
                  gs_lookahead *ahead) {
    const bool a_first = in_order(a[a_length - 1], b[0]);
    if (a_first || in_order(b[b_length - 1], a[0])) {
        memcpy(target + (a_first ? 0 : b_length), a, a_length * sizeof(key));
        memcpy(target + (a_first ? a_length : 0), b, b_length * sizeof(key));
        return;
    }
    cursor front = {a, b, target};
    cursor back = {a + a_length, b + b_length, target + a_length + b_length};
    while (front.target < back.target) {
        const size_t left = (size_t)(back.target - front.target);
        const size_t a_left = a_length - (size_t)(front.a - a);
        const size_t b_left = b_length - (size_t)(front.b - b);
        const size_t room =
            gs_min(gs_min(a_left, b_left), gs_min((size_t)(back.a - a), (size_t)(back.b - b)));
        // The number of steps for which neither end can read past a run. The two ends may cross, in
        // which case both write the same keys to the same places.
        const size_t steps = gs_min(room / STEP, (left + STEP - 1) / (2 * (size_t)STEP));
        if (steps == 0) {
            merge_front(front.target, left, front.a, a_left, front.b, b_left);
            return;
        }
        step_from_both_ends(&front, &back, steps, ahead);
    }
}

// Depth first, so that the small merges find their input in the nearest cache. No run is empty.
static inline gs_run merge_runs(void *target, void *spare, const gs_run *runs, size_t count,
                                gs_lookahead *ahead) {
    if (count == 1) {
        return runs[0];
    }
    const size_t half = count / 2;
    const gs_run a = merge_runs(spare, target, runs, half, ahead);
    const gs_run b = merge_runs((key *)spare + a.length, (key *)target + a.length, runs + half,
                                count - half, ahead);
    merge(target, (const key *)a.keys, a.length, (const key *)b.keys, b.length, ahead);
    return (gs_run){target, a.length + b.length};
}
