#include "cpu/long_sort.h"

#include "cpu/merge_path.h"
#include "system/arithmetic.h"

#include <string.h>

enum {
    RUN_ALIGNMENT = 64, // Keys, so that no two threads write one cache line.
    // Keys that each run should give to a slice, to repay the search for them.
    GOOD_WINDOW = 512,
    // A cut takes about as long as merging this many keys of each run.
    CUT_COST = 512,
};

// One level of the sort: its keys form runs in `store`, which are then merged.
typedef struct level {
    const gs_long_sort *sort;
    const gs_team *team;
    size_t begin;
    size_t length;
    size_t run_length;
    char *store;
    char *target; // The store of the level above. The top level has none, and writes.
} level;

// The length of chunks and slices: short ones leave room in the cache for what comes next.
static size_t chunk_length(size_t length) {
    size_t chunk = GS_CHUNK / 4;
    while (chunk < GS_CHUNK && chunk * chunk < GOOD_WINDOW * length) {
        chunk *= 2;
    }
    return chunk;
}

// Runs longer than a chunk are each sorted by one thread, as a level of their own.
static bool has_level_below(size_t length) {
    return length > (size_t)GS_CHUNK * GS_MAX_RUNS;
}

static size_t run_length(size_t length, unsigned team_size) {
    const size_t runs = has_level_below(length)
                            ? 8 * gs_max(team_size, 8)
                            : gs_round_up(gs_ceil_div(length, chunk_length(length)), team_size);
    return gs_round_up(gs_ceil_div(length, gs_min(runs, GS_MAX_RUNS)), RUN_ALIGNMENT);
}

size_t gs_long_sort_store_size(size_t length, size_t key_size, unsigned team_size) {
    const size_t own = gs_items_size(length, key_size);
    if (!has_level_below(length)) {
        return own;
    }
    return own + (team_size * gs_long_sort_store_size(run_length(length, team_size), key_size, 1));
}

static char *key_address(const level *here, char *keys, size_t position) {
    return keys + (position * here->sort->sorter->key_size);
}

static void look_ahead_to(gs_lookahead *ahead, gs_matrix row, size_t begin, size_t count) {
    if (row.data && begin < row.length) {
        gs_lookahead_add_matrix(ahead, gs_stretch(row, begin, gs_min(count, row.length - begin)));
    }
}

static void sort_chunks(void *context, size_t begin, size_t end, const gs_team *self) {
    const level *here = context;
    const gs_long_sort *sort = here->sort;
    while (begin < end) {
        const size_t next = gs_min(begin + here->run_length, end);
        const size_t next_count = gs_min(here->run_length, end - next);
        gs_lines list[2];
        gs_lookahead ahead = {.list = list};
        gs_lookahead_add(&ahead, key_address(here, here->store, next),
                         next_count * sort->sorter->key_size);
        look_ahead_to(&ahead, sort->operands->input, here->begin + next, next_count);

        char *keys = key_address(here, here->store, begin);
        sort->read(sort->context, here->begin + begin, next - begin, keys, self);
        sort->sorter->sort_rows(keys, self->spare, 1, next - begin, &ahead);
        begin = next;
    }
}

// Merges a slice bound for `position`, and meanwhile fetches its destination and the next slice.
static gs_run merge_slice(const level *here, gs_runs *slice, const gs_runs *rest, size_t position,
                          const gs_team *self) {
    const gs_long_sort *sort = here->sort;
    gs_lines list[GS_MAX_RUNS + 2];
    gs_lookahead ahead = {.list = list};
    for (size_t i = rest->count; i-- > 0;) {
        const size_t window =
            gs_min(rest->runs[i].length, chunk_length(here->length) / rest->count);
        gs_lookahead_add(&ahead, rest->runs[i].keys, window * rest->key_size);
    }
    const size_t count = gs_runs_length(slice);
    if (here->target) {
        gs_lookahead_add(&ahead, key_address(here, here->target, position), count * rest->key_size);
    } else {
        look_ahead_to(&ahead, sort->operands->values, here->begin + position, count);
        look_ahead_to(&ahead, sort->operands->indices, here->begin + position, count);
    }
    return sort->sorter->merge_slice(self->keys, self->spare, slice->runs, slice->count, &ahead);
}

static void emit(const level *here, size_t position, gs_run run, const gs_team *self) {
    const gs_long_sort *sort = here->sort;
    if (here->target) {
        memcpy(key_address(here, here->target, position), run.keys,
               run.length * sort->sorter->key_size);
    } else {
        sort->write(sort->context, here->begin + position, run.length, run.keys, self);
    }
}

static void merge_share(void *context, size_t begin, size_t end, const gs_team *self) {
    const level *here = context;
    const gs_long_sort *sort = here->sort;
    gs_runs runs = {.key_size = sort->sorter->key_size};
    for (size_t start = 0; start < here->length; start += here->run_length) {
        runs.runs[runs.count++] = (gs_run){key_address(here, here->store, start),
                                           gs_min(here->run_length, here->length - start)};
    }
    gs_runs_cut(&runs, begin, end);

    while (begin < end && !gs_team_should_stop(self)) {
        gs_runs slice;
        gs_runs_take_slice(&runs, chunk_length(here->length), &slice);
        if (!gs_runs_are_in_order(&slice)) {
            slice.runs[0] = merge_slice(here, &slice, &runs, begin, self);
            slice.count = 1;
        }
        for (size_t i = 0; i < slice.count; i++) {
            emit(here, begin, slice.runs[i], self);
            begin += slice.runs[i].length;
        }
    }
}

static void write_unmerged(void *context, size_t begin, size_t end, const gs_team *self) {
    const level *here = context;
    emit(here, begin, (gs_run){key_address(here, here->store, begin), end - begin}, self);
}

static bool merge_level(level *here) {
    const gs_long_sort *sort = here->sort;
    const gs_team *team = here->team;
    const size_t count =
        here->target ? here->length : gs_min(here->length, sort->keep - here->begin);
    // Smaller shares balance the load better, but each starts with a cut.
    const size_t even_share = gs_ceil_div(count, team->size);
    const size_t cut_cost = gs_ceil_div(here->length, here->run_length) * CUT_COST;
    const size_t shares_each = team->size == 1 ? 1 : gs_min(1 + (even_share / (8 * cut_cost)), 6);
    if (gs_team_run(team, count, gs_ceil_div(even_share, shares_each), merge_share, here)) {
        return true;
    }
    if (sort->is_in_place && !here->target) {
        const gs_team restorers = gs_uncancellable(team);
        gs_team_run(&restorers, here->length, GS_CHUNK, write_unmerged, here);
    }
    return false;
}

static bool sort_level(level here);

static void sort_long_run(void *context, size_t begin, size_t end, const gs_team *self) {
    const level *here = context;
    const size_t key_size = here->sort->sorter->key_size;
    const size_t member = self->worker - here->team->worker;
    sort_level((level){
        .sort = here->sort,
        .team = self,
        .begin = here->begin + begin,
        .length = end - begin,
        .store = here->store + gs_items_size(here->length, key_size) +
                 (member * gs_long_sort_store_size(here->run_length, key_size, 1)),
        .target = key_address(here, here->store, begin),
    });
}

static bool sort_level(level here) {
    here.run_length = run_length(here.length, here.team->size);
    if (has_level_below(here.length)) {
        return gs_team_run(here.team, here.length, here.run_length, sort_long_run, &here) &&
               merge_level(&here);
    }
    const size_t runs = gs_ceil_div(here.length, here.run_length);
    const size_t share = gs_team_share(here.team, runs, here.run_length) * here.run_length;
    return gs_team_run(here.team, here.length, share, sort_chunks, &here) && merge_level(&here);
}

bool gs_long_sort_run(const gs_long_sort *sort, size_t begin, size_t end, char *store,
                      const gs_team *team) {
    return sort_level(
        (level){.sort = sort, .team = team, .begin = begin, .length = end - begin, .store = store});
}
