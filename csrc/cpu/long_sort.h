// Merge sort of more keys than fit a cache, by a team. Threads sort chunks into runs, then merge
// all the runs at once, each taking a slice of the output. Keys thus cross memory only twice.
#pragma once

#include "cpu/matrix.h"

typedef struct gs_long_sort {
    const gs_kernels *sorter;
    void *context;
    // Both move at most GS_CHUNK keys. `read` may overwrite the thread's buffers, and `write` its
    // spare one. Every read comes before the first write.
    void (*read)(void *context, size_t begin, size_t count, char *keys, const gs_team *self);
    void (*write)(void *context, size_t begin, size_t count, const char *keys, const gs_team *self);
    // What they will touch, for prefetching. Any may have null `data`.
    const gs_operands *operands;
    size_t keep; // Nothing is written from this position on.
    // Once writing has begun, a cancelled sort still writes every key once, in no special order.
    bool is_in_place;
} gs_long_sort;

static inline size_t gs_items_size(size_t count, size_t item_size) {
    return gs_round_up(count * item_size, GS_CACHE_LINE) + GS_SLACK;
}

size_t gs_long_sort_store_size(size_t length, size_t key_size, unsigned team_size);

// Sorts positions `begin` to `end`. False if cancelled.
bool gs_long_sort_run(const gs_long_sort *sort, size_t begin, size_t end, char *store,
                      const gs_team *team);
