// Sorts one long row: what gs_long_sort reads and writes for each form of plan.
#include "cpu/long_sort.h"
#include "cpu/methods.h"
#include "cpu/placement.h"
#include "cpu/tallying.h"
#include "cpu/ties.h"
#include "system/arithmetic.h"

typedef struct long_row {
    const gs_plan *plan;
    gs_operands operands;
    gs_packing packing;
    char *sort_store;
    // Holds the sorted words of the whole row while there are ties to break. They have 64 bits.
    int64_t *words;
} long_row;

// Reading

static void read_keys(void *context, size_t begin, size_t count, char *keys, const gs_team *self) {
    const long_row *row = context;
    gs_read_keys(row->plan, keys, gs_stretch(row->operands.input, begin, count), self->spare);
}

static void read_words(void *context, size_t begin, size_t count, char *words,
                       const gs_team *self) {
    const long_row *row = context;
    const size_t word_size = row->packing.word_size;
    for (size_t done = 0; done < count; done += GS_BATCH) {
        const size_t length = gs_min(count - done, GS_BATCH);
        read_keys(context, begin + done, length, self->keys, self);
        row->plan->encoder->pack(words + (done * word_size), self->keys, 1, length, begin + done,
                                 &row->packing);
    }
}

static void read_tied_words(void *context, size_t begin, size_t count, char *words,
                            const gs_team *self) {
    (void)self;
    const long_row *row = context;
    memcpy(words, row->words + begin, count * sizeof *row->words);
    gs_repack(row->plan, &row->operands.input, words, count, &row->packing);
}

typedef struct survey {
    long_row *row;
    _Atomic int64_t low;
    _Atomic int64_t high;
} survey;

static void survey_chunk(void *context, size_t begin, size_t end, const gs_team *self) {
    survey *job = context;
    gs_range range = gs_empty_range();
    for (; begin < end; begin += GS_BATCH) {
        const size_t length = gs_min(end - begin, GS_BATCH);
        read_keys(job->row, begin, length, self->keys, self);
        job->row->plan->encoder->widen_range(&range, self->keys, length);
    }
    int64_t low = atomic_load(&job->low);
    while (range.low < low && !atomic_compare_exchange_weak(&job->low, &low, range.low)) {
    }
    int64_t high = atomic_load(&job->high);
    while (range.high > high && !atomic_compare_exchange_weak(&job->high, &high, range.high)) {
    }
}

static gs_range find_range(long_row *row, const gs_team *team) {
    if (row->plan->form != GS_PREFIX_WORDS) {
        return gs_full_range(row->plan->encoder->key_size);
    }
    survey job = {row, INT64_MAX, INT64_MIN};
    const size_t length = row->operands.input.length;
    gs_team_run(team, length, gs_team_share(team, length, 1), survey_chunk, &job);
    return (gs_range){atomic_load(&job.low), atomic_load(&job.high)};
}

// Writing

static void write_keys(void *context, size_t begin, size_t count, const char *keys,
                       const gs_team *self) {
    const long_row *row = context;
    gs_write_keys(row->plan, gs_stretch(row->operands.values, begin, count), keys, self->spare);
}

static void write_words(void *context, size_t begin, size_t count, const char *words,
                        const gs_team *self) {
    const long_row *row = context;
    gs_write_words(row->plan, &row->operands, begin, count, words, self->spare);
}

static void hold_words(void *context, size_t begin, size_t count, const char *words,
                       const gs_team *self) {
    (void)self;
    const long_row *row = context;
    memcpy(row->words + begin, words, count * sizeof *row->words);
}

// Ties

enum {
    MAX_SEGMENTS = 256
};

// Stretches of held words that each fit a buffer and divide no group of ties.
typedef struct segments {
    long_row *row;
    size_t count;
    size_t bounds[MAX_SEGMENTS + 1];
} segments;

static void finish_segment(void *context, size_t segment, size_t next, const gs_team *self) {
    const segments *list = context;
    long_row *row = list->row;
    const size_t begin = list->bounds[segment];
    const size_t count = list->bounds[next] - begin;
    memcpy(self->keys, row->words + begin, count * sizeof *row->words);
    gs_break_ties(row->plan, &row->operands.input, self->keys, count, &row->packing, self->spare);
    write_words(row, begin, gs_min(count, row->plan->rows->keep - begin), self->keys, self);
}

// Where the group that holds `position` starts or ends, within `begin` to `end`.
static size_t group_edge(const long_row *row, size_t begin, size_t end, size_t position,
                         bool after) {
    const int64_t index_mask = (int64_t)gs_index_mask(row->packing.index_bits);
    const int64_t first = row->words[position] & ~index_mask;
    if (!after && first == INT64_MIN) {
        return begin;
    }
    const gs_run run = {(const char *)(row->words + begin), end - begin};
    return begin + gs_count_up_to(run, sizeof first, after ? first | index_mask : first - 1);
}

static bool sort_words(long_row row, size_t begin, size_t end, bool are_tied, const gs_team *team);

static bool break_ties(long_row *row, size_t begin, size_t end, const gs_team *team) {
    const size_t stop = gs_min(end, row->plan->rows->keep);
    const size_t share = gs_min(gs_ceil_div(end - begin, team->size), GS_CHUNK);
    bool going = true;
    while (going && begin < stop) {
        segments list = {.row = row, .bounds = {begin}};
        while (begin < stop && list.count < MAX_SEGMENTS) {
            const size_t edge =
                end - begin <= share ? end : group_edge(row, begin, end, begin + share - 1, true);
            const size_t next = edge - begin <= GS_CHUNK
                                    ? edge
                                    : group_edge(row, begin, end, begin + share - 1, false);
            if (next == begin) {
                break;
            }
            list.bounds[++list.count] = begin = next;
        }
        if (list.count != 0) {
            going = gs_team_run(team, list.count, 1, finish_segment, &list);
        } else {
            // This group is too long for one thread's buffer.
            long_row group = *row;
            group.packing = gs_finer_packing(row->packing);
            const size_t next = group_edge(row, begin, end, begin, true);
            going = sort_words(group, begin, next, true, team);
            begin = next;
        }
    }
    return going;
}

static bool sort_words(long_row row, size_t begin, size_t end, bool are_tied, const gs_team *team) {
    const bool may_tie = gs_may_tie(row.plan, &row.packing);
    const gs_long_sort sort = {
        .sorter = row.plan->sorter,
        .context = &row,
        .read = are_tied ? read_tied_words : read_words,
        .write = may_tie ? hold_words : write_words,
        .operands = row.operands,
        .keep = may_tie ? end : row.plan->rows->keep,
    };
    return gs_long_sort_run(&sort, begin, end, row.sort_store, team) &&
           (!may_tie || break_ties(&row, begin, end, team));
}

// The method

// The store holds gs_long_sort's, then the held words, then a copy of the input.
typedef struct store_layout {
    size_t sort_size;
    size_t words_size;
    size_t copy_size;
} store_layout;

static bool indices_can_hold_words(const gs_rows *rows) {
    uintptr_t address_bits = (uintptr_t)rows->indices.data;
    for (int axis = 0; axis < rows->ndim; axis++) {
        address_bits |= (uintptr_t)rows->indices.strides[axis];
    }
    return rows->indices.data && rows->indices.dtype.size == 8 && rows->indices.step == 8 &&
           rows->keep == rows->length && address_bits % 8 == 0;
}

static store_layout layout_for(const gs_plan *plan, unsigned team_size) {
    const gs_rows *rows = plan->rows;
    const bool needs_words = plan->form == GS_PREFIX_WORDS && !indices_can_hold_words(rows);
    const bool needs_copy = plan->form != GS_KEYS && gs_rows_in_place(rows);
    return (store_layout){
        .sort_size = gs_long_sort_store_size(rows->length, plan->sorter->key_size, team_size),
        .words_size = needs_words ? rows->length * sizeof(int64_t) : 0,
        .copy_size = needs_copy ? rows->length * rows->input.dtype.size : 0,
    };
}

static gs_needs needs(const gs_plan *plan, unsigned team_size) {
    const store_layout layout = layout_for(plan, team_size);
    return (gs_needs){
        .buffer_size = GS_CHUNK * plan->item_size,
        .store_size = layout.sort_size + layout.words_size + layout.copy_size,
    };
}

static void sort(const gs_plan *plan, const gs_operands *operands, const gs_team *team) {
    if (gs_place_directly(plan, operands, team) ||
        (plan->form == GS_KEYS && gs_sort_by_tallying(plan, operands, team))) {
        return;
    }
    const size_t length = plan->rows->length;
    long_row row = {.plan = plan, .operands = *operands, .sort_store = team->store};
    if (plan->form == GS_KEYS) {
        const gs_long_sort keys = {
            .sorter = plan->sorter,
            .context = &row,
            .read = read_keys,
            .write = write_keys,
            .operands = *operands,
            .keep = plan->rows->keep,
            .is_in_place = gs_rows_in_place(plan->rows),
        };
        gs_long_sort_run(&keys, 0, length, row.sort_store, team);
        return;
    }
    const store_layout layout = layout_for(plan, team->size);
    char *words = team->store + layout.sort_size;
    row.words = (int64_t *)(layout.words_size ? words : operands->indices.data);
    if (layout.copy_size) {
        // Values are looked up by index to the end, so the input must outlast their writing.
        row.operands.input = gs_dense_like(operands->input, words + layout.words_size);
        if (!gs_copy_row(row.operands.input, operands->input, team)) {
            return;
        }
    }
    row.packing = gs_packing_for(plan, find_range(&row, team));
    if (!sort_words(row, 0, length, false, team) && layout.copy_size) {
        const gs_team restorers = gs_uncancellable(team);
        gs_copy_row(operands->input, row.operands.input, &restorers);
    }
}

const gs_method gs_merging = {needs, sort};
