// Searches sorted keys through a static B+ tree, whose nodes are found by arithmetic and not by
// pointers (Rao and Ross, "Cache conscious indexing for decision-support in main memory", 1999).
//
// Level 0 is the keys themselves, in nodes of NODE keys. Each higher level has the last key of
// every full node below it. So if p keys of one level are below a query, the first p nodes of the
// level beneath lie wholly below it, and only node p must be compared.
//
//     level 1:              7               19
//     level 0:   | 1  3  4  7 | 8  11  15  19 | 23  30  MAX  MAX |
//
// The levels lie one after another, from level 0. Each is padded with KEY_MAX to end in a node that
// is not full. Whatever the keys are, a search therefore stays within the tree.
#pragma once

#include "cpu/kernel/lanes.h"

enum {
    NODE = LANES == 1 ? 4 : GS_CACHE_LINE / sizeof(key),
    // A top level of up to this many keys is faster to compare with whole vectors of queries, key
    // by key, than to give another level.
    MAX_ROOT = 6 * LANES,
    ROOT_VECTORS = 4,
    // These queries descend together, a level at a time, so that their cache misses overlap.
    QUERY_GROUP = 64,
    MAX_LEVELS = 32,
    MIN_PREFETCHED_LEVEL = (1 << 17) / sizeof(key), // In keys. Smaller levels stay in cache.
};

static inline size_t padded_level(size_t count) {
    return ((count / NODE) + 1) * NODE;
}

static void build_tree(void *keys, size_t count) {
    for (key *level = keys; count > MAX_ROOT; level += padded_level(count), count /= NODE) {
        key *above = level + padded_level(count);
        for (size_t i = count; i < padded_level(count); i++) {
            level[i] = KEY_MAX;
        }
        for (size_t node = 0; node < count / NODE; node++) {
            above[node] = level[(node * NODE) + NODE - 1];
        }
    }
}

// Counts the root's keys below each bound, with one bound in each lane.
static inline void search_root(key *counts, const key *root, size_t root_length, const key *bounds,
                               size_t count) {
    for (size_t first = 0; first < count; first += (size_t)ROOT_VECTORS * LANES) {
        vec below[ROOT_VECTORS] = {0};
        for (size_t j = 0; j < root_length; j++) {
            GS_UNROLLED
            for (size_t i = 0; i < ROOT_VECTORS; i++) {
                below[i] = vec_count_greater(below[i], vec_load(bounds + first + (i * LANES)),
                                             vec_broadcast(root[j]));
            }
        }
        GS_UNROLLED
        for (size_t i = 0; i < ROOT_VECTORS; i++) {
            vec_store(counts + first + (i * LANES), below[i]);
        }
    }
}

// Turns positions in the level above into positions in `level`. Unless `next` is null, it also
// prefetches the nodes that they lead to there.
GS_SPECIALIZED void descend(uint64_t *restrict positions, const key *level, const key *next,
                            const key *bounds, size_t count) {
    GS_UNROLLED_BY(2)
    for (size_t i = 0; i < count; i++) {
        const vec bound = vec_broadcast(bounds[i]);
        const key *node = level + (positions[i] * NODE);
        uint64_t position = positions[i] * NODE;
        GS_UNROLLED
        for (size_t j = 0; j < NODE; j += LANES) {
            position += count_lanes(vec_greater(bound, vec_load(node + j)));
        }
        positions[i] = position;
        if (next) {
            GS_PREFETCH(next + (position * NODE));
        }
    }
}

static void search_tree(uint64_t *restrict positions, gs_run tree, const void *queries,
                        size_t count, bool or_equal) {
    const key *levels[MAX_LEVELS];
    levels[0] = (const key *)tree.keys;
    size_t top = 0;
    size_t root_length = tree.length;
    for (; root_length > MAX_ROOT; root_length /= NODE, top++) {
        levels[top + 1] = levels[top] + padded_level(root_length);
    }
    for (size_t first = 0; first < count; first += QUERY_GROUP, positions += QUERY_GROUP) {
        const key *restrict group = (const key *)queries + first;
        const size_t length = gs_min(count - first, QUERY_GROUP);
        // The keys up to a query are those below the next greater key. KEY_MAX has no such key, so
        // its bound wraps around, and its position is set at the end.
        _Alignas(vec) key bounds[QUERY_GROUP];
        _Alignas(vec) key in_root[QUERY_GROUP];
        for (size_t i = 0; i < QUERY_GROUP; i++) {
            bounds[i] = (key)((key_bits)group[i] + or_equal);
        }
        search_root(in_root, levels[top], root_length, bounds, length);
        for (size_t i = 0; i < length; i++) {
            positions[i] = (key_bits)in_root[i];
        }
        for (size_t level = top; level-- > 0;) {
            if (level != 0 && levels[level] - levels[level - 1] >= MIN_PREFETCHED_LEVEL) {
                descend(positions, levels[level], levels[level - 1], bounds, length);
            } else {
                descend(positions, levels[level], NULL, bounds, length);
            }
        }
        for (size_t i = 0; or_equal && i < length; i++) {
            positions[i] = group[i] == KEY_MAX ? tree.length : positions[i];
        }
    }
}
