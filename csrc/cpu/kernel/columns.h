// Sorts LANES columns at once by a bitonic network, one column to a lane. No key changes lane, so
// a stage costs one instruction for each vector, and a pass over memory does several stages.
// Positions past the last act as KEY_MAX, which no comparison would move.
#pragma once

#include "cpu/kernel/network.h"

enum {
    FIRST_RUN = 16 // Keys that the first pass sorts in registers.
};

typedef struct columns {
    key *keys;
    size_t height;
    size_t pitch; // Keys from one position to the next.
    gs_lookahead *ahead;
} columns;

typedef enum pass_kind {
    SORT_RUNS,
    START_MERGE, // The stages with the longest distances, of which the first is mirrored.
    CONTINUE_MERGE,
} pass_kind;

// Takes `count` positions `distance` apart through a network. The lower half of them is counted
// from `low`, the upper half from `high`.
GS_SPECIALIZED void run_network(columns c, pass_kind kind, size_t count, size_t low, size_t high,
                                size_t distance, bool ragged) {
    vec v[FIRST_RUN];
    GS_UNROLLED
    for (size_t i = 0; i < count; i++) {
        const size_t position = (i < count / 2 ? low : high) + (i * distance);
        v[i] = ragged && position >= c.height ? vec_broadcast(KEY_MAX)
                                              : vec_load(c.keys + (position * c.pitch));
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
        const size_t position = (i < count / 2 ? low : high) + (i * distance);
        if (!ragged || position < c.height) {
            vec_store(c.keys + (position * c.pitch), v[i]);
        }
    }
}

GS_SPECIALIZED void run_span(columns c, pass_kind kind, size_t count, size_t start, size_t distance,
                             bool ragged) {
    for (size_t i = 0; i < distance; i++) {
        const size_t high = kind == START_MERGE ? distance - 1 - i : i;
        run_network(c, kind, count, start + i, start + high, distance, ragged);
        GS_UNROLLED
        for (size_t ticks = 0; ticks < count / 8; ticks++) {
            gs_look_ahead(c.ahead);
        }
    }
}

GS_SPECIALIZED void run_pass(columns c, pass_kind kind, size_t count, size_t distance) {
    size_t start = 0;
    for (; start + (count * distance) <= c.height; start += count * distance) {
        run_span(c, kind, count, start, distance, false);
    }
    if (start < c.height) {
        run_span(c, kind, count, start, distance, true);
    }
}

// Merges neighbouring runs of 2^(stages - 1) keys.
static void merge_column_runs(columns c, size_t stages) {
    // A last run with no partner is sorted already.
    const size_t run = (size_t)1 << (stages - 1);
    if ((c.height & ((2 * run) - 1)) <= run) {
        c.height &= ~((2 * run) - 1);
    }
    const size_t per_pass = log2_of(NETWORK_VECTORS);
    const size_t first_stages = ((stages - 1) % per_pass) + 1;
    size_t distance = (size_t)1 << (stages - first_stages);
    if (first_stages == per_pass) {
        run_pass(c, START_MERGE, NETWORK_VECTORS, distance);
    } else if (first_stages == 1) {
        run_pass(c, START_MERGE, 2, distance);
    } else if (first_stages == 2) {
        run_pass(c, START_MERGE, 4, distance);
    } else {
        run_pass(c, START_MERGE, 8, distance);
    }
    while (distance > 1) {
        distance /= NETWORK_VECTORS;
        run_pass(c, CONTINUE_MERGE, NETWORK_VECTORS, distance);
    }
}

static void sort_lanes(columns c) {
    if (c.height <= FIRST_RUN / 4) {
        run_span(c, SORT_RUNS, FIRST_RUN / 4, 0, 1, true);
    } else if (c.height <= FIRST_RUN / 2) {
        run_span(c, SORT_RUNS, FIRST_RUN / 2, 0, 1, true);
    } else {
        run_pass(c, SORT_RUNS, FIRST_RUN, 1);
    }
    for (size_t level = log2_of(FIRST_RUN); ((size_t)1 << level) < c.height; level++) {
        merge_column_runs(c, level + 1);
    }
}

static void sort_columns(void *keys, size_t height, size_t width, gs_lookahead *ahead) {
    for (size_t column = 0; column < width; column += LANES) {
        // The last vector steps back over columns that are sorted already.
        sort_lanes((columns){(key *)keys + gs_min(column, width - LANES), height, width, ahead});
    }
}
