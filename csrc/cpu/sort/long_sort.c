#include "cpu/sort/long_sort.h"

#include "cpu/sort/merge_path.h"
#include "cpu/sort/ties.h"

enum {
    RUN_ALIGNMENT = 64, // Keys, so that no two threads write one cache line.
    GOOD_WINDOW = 512,  // Keys that each run should give to a slice, to repay the search for them.
    CUT_COST = 512,     // A cut takes about as long as merging this many keys of each run.
};

// Positions count from `begin`.
typedef struct sorting {
    const gs_long_sort *sort;
    const gs_cpu_kernels *sorter;
    size_t begin;
    size_t length;
    size_t run_length;
    bool is_final;
    unsigned leader;
} sorting;

// The length of chunks and slices. Short ones leave room in the cache for the next to be
// prefetched, but a longer row needs longer ones, or each run would give too little to a slice.
static size_t chunk_length(size_t length) {
    size_t chunk = GS_CHUNK / 4;
    while (chunk < GS_CHUNK && chunk * chunk < GOOD_WINDOW * length) {
        chunk *= 2;
    }
    return chunk;
}

// A run is a chunk, unless that would make too many.
static size_t run_length(size_t length, unsigned team_size) {
    const size_t runs = gs_round_up(gs_ceil_div(length, chunk_length(length)), team_size);
    return gs_round_up(gs_ceil_div(length, gs_min(runs, GS_MAX_RUNS)), RUN_ALIGNMENT);
}

// The workspace holds the runs. Runs longer than a chunk also need longer spare buffers, one for
// each thread, which follow them.
size_t gs_long_sort_workspace_size(size_t length, size_t key_size, unsigned team_size) {
    const size_t run = run_length(gs_max(length, 1), 1);
    return gs_items_size(length, key_size) +
           (run > GS_CHUNK ? team_size * gs_items_size(run, key_size) : 0);
}

static char *run_item_at(const sorting *job, size_t position) {
    return job->sort->workspace + (position * job->sorter->key_size);
}

static void look_ahead_to(gs_lookahead *ahead, gs_matrix row, size_t begin, size_t count) {
    if (row.data && begin < row.length) {
        gs_lookahead_add_matrix(ahead, gs_stretch(row, begin, gs_min(count, row.length - begin)));
    }
}

static void read_chunk(const sorting *job, size_t first, size_t count, const gs_team *self) {
    const gs_long_sort *sort = job->sort;
    const size_t size = job->sorter->key_size;
    char *items = run_item_at(job, first);
    if (!sort->reads_pending) {
        gs_read_items(sort->codec, items, sort->row->input, job->begin + first, count,
                      &sort->packing, self);
        return;
    }
    memcpy(items, sort->pending + ((job->begin + first) * size), count * size);
    gs_repack(sort->codec, &sort->row->input, items, count, &sort->packing);
}

void gs_long_sort_write(const gs_long_sort *sort, size_t begin, gs_run items, bool is_final,
                        char *spare) {
    const size_t size = sort->codec->sorter->key_size;
    if (is_final && sort->row->count != 0) {
        gs_write_sorted(sort->codec, sort->row, begin, items.length, items.keys, spare);
    } else {
        memcpy(sort->pending + (begin * size), items.keys, items.length * size);
    }
}

static void sort_runs(void *context, size_t begin, size_t end, const gs_team *self) {
    const sorting *job = context;
    const gs_long_sort *sort = job->sort;
    const size_t size = job->sorter->key_size;
    char *spare = self->spare;
    if (job->run_length > GS_CHUNK) {
        spare = sort->workspace + gs_items_size(job->length, size) +
                ((self->worker - job->leader) * gs_items_size(job->run_length, size));
    }
    for (size_t next = 0; begin < end; begin = next) {
        next = gs_min(begin + job->run_length, end);
        const size_t next_count = gs_min(gs_min(job->run_length, GS_CHUNK), end - next);
        gs_lines list[2];
        gs_lookahead ahead = {.list = list};
        gs_lookahead_add(&ahead, run_item_at(job, next), next_count * size);
        look_ahead_to(&ahead, sort->row->input, job->begin + next, next_count);
        for (size_t at = begin; at < next; at += GS_CHUNK) {
            read_chunk(job, at, gs_min(next - at, GS_CHUNK), self);
        }
        job->sorter->sort_rows(run_item_at(job, begin), spare, 1, next - begin, &ahead);
    }
}

// Merges a slice bound for `position`, and meanwhile fetches its destination and the next slice.
static gs_run merge_slice(const sorting *job, gs_runs *slice, const gs_runs *rest, size_t position,
                          const gs_team *self) {
    const gs_long_sort *sort = job->sort;
    gs_lines list[GS_MAX_RUNS + 2];
    gs_lookahead ahead = {.list = list};
    for (size_t i = rest->count; i-- > 0;) {
        const size_t window = gs_min(rest->runs[i].length, chunk_length(job->length) / rest->count);
        gs_lookahead_add(&ahead, rest->runs[i].keys, window * rest->key_size);
    }
    look_ahead_to(&ahead, sort->row->values, position, gs_runs_length(slice));
    look_ahead_to(&ahead, sort->row->indices, position, gs_runs_length(slice));
    return job->sorter->merge_slice(self->keys, self->spare, slice->runs, slice->count, &ahead);
}

static void merge_share(void *context, size_t begin, size_t end, const gs_team *self) {
    const sorting *job = context;
    gs_runs runs = {.key_size = job->sorter->key_size};
    for (size_t start = 0; start < job->length; start += job->run_length) {
        runs.runs[runs.count++] =
            (gs_run){run_item_at(job, start), gs_min(job->run_length, job->length - start)};
    }
    gs_runs_cut(&runs, begin, end);
    while (begin < end && !gs_team_should_stop(self)) {
        gs_runs slice;
        gs_runs_take_slice(&runs, chunk_length(job->length), &slice);
        const gs_run merged = merge_slice(job, &slice, &runs, job->begin + begin, self);
        gs_long_sort_write(job->sort, job->begin + begin, merged, job->is_final, self->spare);
        begin += merged.length;
    }
}

static void write_unmerged(void *context, size_t begin, size_t end, const gs_team *self) {
    const sorting *job = context;
    gs_long_sort_write(job->sort, job->begin + begin,
                       (gs_run){run_item_at(job, begin), end - begin}, true, self->spare);
}

bool gs_long_sort_run(const gs_long_sort *sort, size_t begin, size_t end, const gs_team *team) {
    const size_t length = end - begin;
    const bool is_final = !gs_may_tie(sort->codec, &sort->packing);
    sorting job = {sort,     sort->codec->sorter, begin, length, run_length(length, team->size),
                   is_final, team->worker};
    const size_t runs = gs_ceil_div(length, job.run_length);
    const size_t share = gs_team_share(team, runs, job.run_length) * job.run_length;
    if (!gs_team_run(team, length, share, sort_runs, &job)) {
        return false;
    }
    // Smaller shares balance the load better, but each must first search the runs for its start.
    const size_t count = (is_final ? gs_min(end, sort->keep) : end) - begin;
    const size_t even = gs_ceil_div(count, team->size);
    const size_t shares_each = team->size == 1 ? 1 : gs_min(1 + (even / (8 * runs * CUT_COST)), 6);
    if (gs_team_run(team, count, gs_ceil_div(even, shares_each), merge_share, &job)) {
        return true;
    }
    const gs_team restorers = gs_uncancellable(team);
    gs_team_run(&restorers, gs_is_in_place(sort->row) ? length : 0, GS_CHUNK, write_unmerged, &job);
    return false;
}
