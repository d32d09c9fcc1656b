// Sorts LANES columns at once by a bitonic network, one column to a lane. No key changes lane, so
// a stage costs one instruction for each vector, and a pass over memory does several stages.
// Positions past the last act as KEY_MAX, which no comparison would move.
#pragma once

#include "cpu/kernel/network.h"

enum {
    FIRST_RUN = 16, // Keys that the first pass sorts in registers.
    PASS_STAGES = NETWORK_VECTORS == 8 ? 3 : 4,
};

typedef struct columns {
    key *keys; // One vector for each position.
    size_t height;
    gs_lookahead *ahead;
} columns;

typedef enum pass_kind {
    SORT_RUNS,
    START_MERGE, // The stages with the longest distances, of which the first is mirrored.
    CONTINUE_MERGE,
} pass_kind;

// Loads `count` positions that are `distance` apart, runs a network on them in registers, and
// stores them. Position i is `low + i * distance` in the lower half, and `high + i * distance` in
// the upper; the two differ only in a mirrored stage. With `is_partial`, some positions may lie
// past the end of the columns.
GS_SPECIALIZED void run_network(columns c, pass_kind kind, size_t count, size_t low, size_t high,
                                size_t distance, bool is_partial) {
    key *const start[] = {c.keys + (low * LANES), c.keys + (high * LANES)};
    const ptrdiff_t left[] = {(ptrdiff_t)(c.height - low), (ptrdiff_t)(c.height - high)};
    vec v[FIRST_RUN];
    GS_UNROLLED
    for (size_t i = 0; i < count; i++) {
        v[i] = !is_partial || (ptrdiff_t)(i * distance) < left[2 * i / count]
                   ? vec_load(start[2 * i / count] + (i * distance * LANES))
                   : vec_broadcast(KEY_MAX);
    }
    if (kind == SORT_RUNS) {
        sort_short_columns(v, count);
    } else if (kind == START_MERGE) {
        merge_column_halves(v, count);
    } else {
        sort_bitonic_columns(v, count, count);
    }
    GS_UNROLLED
    for (size_t i = 0; i < count; i++) {
        if (!is_partial || (ptrdiff_t)(i * distance) < left[2 * i / count]) {
            vec_store(start[2 * i / count] + (i * distance * LANES), v[i]);
        }
    }
}

// Runs the `distance` interleaved networks that cover `count * distance` positions from `start`.
GS_SPECIALIZED void run_networks(columns c, pass_kind kind, size_t count, size_t start,
                                 size_t distance, bool is_partial) {
    GS_UNROLLED_BY(1)
    for (size_t i = 0; i < distance; i++) {
        const size_t high = kind == START_MERGE ? distance - 1 - i : i;
        run_network(c, kind, count, start + i, start + high, distance, is_partial);
        if (count >= NETWORK_VECTORS) {
            gs_look_ahead(c.ahead);
        }
    }
}

GS_SPECIALIZED void run_pass(columns c, pass_kind kind, size_t count, size_t distance) {
    size_t start = 0;
    for (; start + (count * distance) <= c.height; start += count * distance) {
        run_networks(c, kind, count, start, distance, false);
    }
    if (start < c.height) {
        run_networks(c, kind, count, start, distance, true);
    }
}

// One pass of 1 to PASS_STAGES stages. A constant `distance` makes every address a constant offset.
GS_SPECIALIZED void run_stages(columns c, pass_kind kind, size_t stages, size_t distance) {
    if (stages == PASS_STAGES) {
        run_pass(c, kind, NETWORK_VECTORS, distance);
    } else if (stages == 1) {
        run_pass(c, kind, 2, distance);
    } else if (stages == 2) {
        run_pass(c, kind, 4, distance);
    } else {
        run_pass(c, kind, 8, distance);
    }
}

// Sorts every aligned stretch of 2^stages positions, given that it is bitonic.
static void finish_merge(columns c, size_t stages) {
    if (stages > 2 * PASS_STAGES) {
        run_pass(c, CONTINUE_MERGE, NETWORK_VECTORS, (size_t)1 << (stages - PASS_STAGES));
        stages -= PASS_STAGES;
    }
    if (stages > PASS_STAGES) {
        run_stages(c, CONTINUE_MERGE, stages - PASS_STAGES, NETWORK_VECTORS);
        stages = PASS_STAGES;
    }
    if (stages != 0) {
        run_stages(c, CONTINUE_MERGE, stages, 1);
    }
}

// Merges neighbouring runs of 2^(stages - 1) keys.
static void merge_column_runs(columns c, size_t stages) {
    // A last run with no partner is sorted already.
    const size_t run = (size_t)1 << (stages - 1);
    if ((c.height & ((2 * run) - 1)) <= run) {
        c.height &= ~((2 * run) - 1);
    }
    const size_t later = (stages - 1) / PASS_STAGES * PASS_STAGES;
    if (later == PASS_STAGES) {
        run_stages(c, START_MERGE, stages - later, NETWORK_VECTORS);
    } else {
        run_stages(c, START_MERGE, stages - later, (size_t)1 << later);
    }
    finish_merge(c, later);
}

static void sort_tall_lanes(columns c) {
    run_pass(c, SORT_RUNS, FIRST_RUN, 1);
    for (size_t level = log2_of(FIRST_RUN); ((size_t)1 << level) < c.height; level++) {
        merge_column_runs(c, level + 1);
    }
}

// Sorts each lane's column. The smallest networks are inlined, because they take less time than a
// call.
GS_SPECIALIZED void sort_lanes(columns c) {
    if (c.height <= FIRST_RUN / 4) {
        run_networks(c, SORT_RUNS, FIRST_RUN / 4, 0, 1, true);
    } else if (c.height <= FIRST_RUN / 2) {
        run_networks(c, SORT_RUNS, FIRST_RUN / 2, 0, 1, true);
    } else {
        sort_tall_lanes(c);
    }
}

static void sort_columns(void *keys, size_t height, size_t width, gs_lookahead *ahead) {
    if (width == LANES) {
        sort_lanes((columns){keys, height, ahead});
        return;
    }
    _Alignas(vec) key strip[MAX_HEIGHT * LANES];
    for (size_t column = 0; column < width; column += LANES) {
        // The last vector steps back over columns that are sorted already.
        key *first = (key *)keys + gs_min(column, width - LANES);
        for (size_t i = 0; i < height; i++) {
            vec_store(strip + (i * LANES), vec_load(first + (i * width)));
        }
        sort_lanes((columns){strip, height, ahead});
        for (size_t i = 0; i < height; i++) {
            vec_store(first + (i * width), vec_load(strip + (i * LANES)));
        }
    }
}
