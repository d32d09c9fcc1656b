// Merge sort of more keys than fit a cache, by a team. Threads sort chunks into runs, then merge
// all the runs at once, each taking a slice of the output. Keys thus cross memory only twice.
#pragma once

#include "cpu/rows/matrix.h"

typedef struct gs_long_sort {
    const gs_codec *codec;
    const gs_operands *row; // With a `count` of 0, it has no outputs.
    gs_packing packing;
    char *workspace;
    // Room for each item of the row. Sorted items wait here if they cannot go to the outputs yet,
    // because their prefixes may tie or because there are no outputs.
    char *pending;
    // Whether the items to sort come from `pending`, and not from the input.
    bool reads_pending;
    size_t keep; // No output is written from this position on.
} gs_long_sort;

static inline size_t gs_items_size(size_t count, size_t item_size) {
    return gs_round_up(count * item_size, GS_CACHE_LINE) + GS_SLACK;
}

size_t gs_long_sort_workspace_size(size_t length, size_t key_size, unsigned team_size);

// Sorts positions `begin` to `end`, or returns false if cancelled. If a sort in place is cancelled
// after it has begun to write, it writes back all the keys, in no special order, so that none is
// lost.
bool gs_long_sort_run(const gs_long_sort *sort, size_t begin, size_t end, const gs_team *team);

// Writes items to the outputs if their order is final, and otherwise to `pending`.
void gs_long_sort_write(const gs_long_sort *sort, size_t begin, gs_run items, bool is_final,
                        char *spare);
