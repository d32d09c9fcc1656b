// Small windows of any shape, one to a lane. Loading a vector at each cell's offset gives that cell
// of LANES neighbouring windows. A window's cells are dealt into two groups, and a network sorts
// each in registers. Any rank can then be read off the two groups without merging them.
//
// Every lane sorts its own window from scratch: no work is shared between windows.
#pragma once

#include "cpu/kernel/network.h"

enum {
    STRETCH = GS_NETWORK_STRETCH * LANES, // Outputs.
    MAX_GROUP = GS_MAX_NETWORK_CELLS / 2,
};

typedef struct group {
    size_t size;
    size_t offsets[MAX_GROUP];
    // Row i has the i-th least key of each window, counting from 1. Row 0 is less than any key.
    _Alignas(vec) key sorted[1 + MAX_GROUP][STRETCH];
} group;

typedef void network(group *g, const key *keys);

// The group has more than `least` cells, and is padded to `most`.
GS_SPECIALIZED void sort_group_of(group *g, const key *keys, size_t least, size_t most) {
    GS_UNROLLED_BY(1)
    for (size_t x = 0; x < STRETCH; x += LANES) {
        vec v[MAX_GROUP];
        GS_UNROLLED
        for (size_t i = 0; i < most; i++) {
            const bool exists = i <= least || i < g->size;
            v[i] = exists ? vec_load(keys + g->offsets[i] + x) : vec_broadcast(KEY_MAX);
        }
        sort_short_columns(v, most);
        GS_UNROLLED
        for (size_t i = 0; i < most; i++) {
            vec_store(&g->sorted[1 + i][x], v[i]);
        }
    }
}

// A network for each size of group, since only a constant size keeps the keys in registers.
#define DEFINE_NETWORK(least, most)                                                                \
    static void sort_##most(group *g, const key *keys) {                                           \
        sort_group_of(g, keys, least, most);                                                       \
    }
#define LIST_NETWORK(least, most) {most, sort_##most},
// clang-format off
#if GS_SHRINK > 1
#define FOR_EACH_NETWORK(X) X(0, 1) X(1, 8)
#else
#define FOR_EACH_NETWORK(X)                                                                    \
    X(0, 1) X(1, 2) X(2, 3) X(3, 4) X(4, 5) X(5, 6) X(6, 7) X(7, 8) X(8, 9) X(9, 10) X(10, 11) \
    X(11, 12) X(12, 13) X(13, 14) X(14, 16) X(16, 20) X(20, 25) X(25, 32)
#endif
// clang-format on

FOR_EACH_NETWORK(DEFINE_NETWORK)

static network *network_for(size_t size) {
    static const struct {
        size_t most;
        network *sort;
    } networks[] = {FOR_EACH_NETWORK(LIST_NETWORK)};
    size_t i = 0;
    while (networks[i].most < size) {
        i++;
    }
    return networks[i].sort;
}

// The rank + 1 least keys of a window are the first i of one group and the first rank + 1 - i of
// the other, for some i. The greatest of those is the answer, and any other i gives no less.
GS_SPECIALIZED void find_rank(vec *found, const group groups[2], size_t rank) {
    const size_t taken = gs_min(rank + 1, groups[0].size + groups[1].size);
    const size_t last = gs_min(taken, groups[0].size);
    size_t i = taken - gs_min(taken, groups[1].size);
    GS_UNROLLED
    for (size_t j = 0; j < GS_NETWORK_STRETCH; j++) {
        found[j] = vec_max(vec_load(&groups[0].sorted[i][j * LANES]),
                           vec_load(&groups[1].sorted[taken - i][j * LANES]));
    }
    for (i++; i <= last; i++) {
        GS_UNROLLED
        for (size_t j = 0; j < GS_NETWORK_STRETCH; j++) {
            found[j] =
                vec_min(found[j], vec_max(vec_load(&groups[0].sorted[i][j * LANES]),
                                          vec_load(&groups[1].sorted[taken - i][j * LANES])));
        }
    }
}

GS_SPECIALIZED void pick_one_rank(key *target, const group groups[2], size_t rank) {
    vec found[GS_NETWORK_STRETCH];
    find_rank(found, groups, rank);
    GS_UNROLLED
    for (size_t j = 0; j < GS_NETWORK_STRETCH; j++) {
        vec_store(target + (j * LANES), found[j]);
    }
}

// Encodes a rank so that it compares alike in every form of key. A higher rank has a lower key.
static inline key key_for_rank(int32_t rank) {
    return (key)(KEY_MAX - 1 - rank);
}

// Tries every rank that some output wants. Each replaces the results whose own rank is no lower.
static void pick_own_ranks(key *target, const group groups[2], const int32_t *ranks, size_t added) {
    key wanted[STRETCH];
    int32_t lowest = INT32_MAX;
    int32_t highest = 0;
    for (size_t i = 0; i < STRETCH; i++) {
        wanted[i] = key_for_rank(ranks[i]);
        lowest = ranks[i] < lowest ? ranks[i] : lowest;
        highest = ranks[i] > highest ? ranks[i] : highest;
    }
    pick_one_rank(target, groups, (size_t)lowest + added);
    for (int32_t rank = lowest + 1; rank <= highest; rank++) {
        vec found[GS_NETWORK_STRETCH];
        find_rank(found, groups, (size_t)rank + added);
        GS_UNROLLED
        for (size_t j = 0; j < GS_NETWORK_STRETCH; j++) {
            key *results = target + (j * LANES);
            vec_store(results, vec_if_greater(vec_load(wanted + (j * LANES)),
                                              vec_broadcast(key_for_rank(rank)), vec_load(results),
                                              found[j]));
        }
    }
}

GS_SPECIALIZED void pick(const gs_selection *selection, const group groups[2], size_t output) {
    for (size_t added = 0; added <= (selection->next_keys != NULL); added++) {
        key *target = (key *)(added ? selection->next_keys : selection->keys) + output;
        if (selection->ranks) {
            pick_own_ranks(target, groups, selection->ranks + output, added);
        } else {
            pick_one_rank(target, groups, selection->rank + added);
        }
    }
}

static void deal_cells(group groups[2], const gs_window_plan *plan) {
    for (size_t i = 0; i < 2; i++) {
        groups[i].size = 0;
        groups[i].offsets[0] = 0; // Even an empty group is sorted.
        for (size_t x = 0; x < STRETCH; x++) {
            groups[i].sorted[0][x] = KEY_MIN;
        }
    }
    for (const gs_cell_run *run = plan->runs; run < plan->runs + plan->run_count; run++) {
        for (size_t i = 0; i < run->length; i++) {
            group *g = &groups[2 * groups[0].size >= plan->window_cells];
            g->offsets[g->size++] = run->offset + (i * plan->run_pitch);
        }
    }
}

// The last stretch of a line may spill onto the next line's results, which overwrite it.
static void select_by_network(const gs_window_plan *plan, const void *keys,
                              const gs_selection *selections, size_t count) {
    group groups[2];
    deal_cells(groups, plan);
    network *sort_first = network_for(groups[0].size);
    network *sort_second = network_for(groups[1].size);
    const size_t length = plan->line_length;
    for (size_t line = 0; line < plan->line_count; line++) {
        const key *start = (const key *)keys + plan->line_starts[line];
        for (size_t x = 0; x < length; x += STRETCH) {
            sort_first(&groups[0], start + x);
            sort_second(&groups[1], start + x);
            for (size_t i = 0; i < count; i++) {
                pick(&selections[i], groups, (line * length) + x);
            }
        }
    }
}
