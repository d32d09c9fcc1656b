// Sorts one long row by gs_long_sort, and then orders the words whose prefixes tie.
#include "cpu/long_sort.h"
#include "cpu/methods.h"
#include "cpu/ties.h"

typedef struct long_row {
    const gs_codec *codec;
    const gs_operands *operands;
    gs_packing packing;
    char *sort_store;
    // Holds the sorted words of the whole row while there are ties to break, when they have 64
    // bits. If there are no outputs, it holds the items from first to last.
    char *held;
    size_t keep;
} long_row;

static char *held_at(const long_row *row, size_t position) {
    return row->held + (position * row->codec->sorter->key_size);
}

// Reading

static void read_input(void *context, size_t begin, size_t count, char *items,
                       const gs_team *self) {
    const long_row *row = context;
    gs_read_items(row->codec, items, row->operands->input, begin, count, &row->packing, self);
}

static void read_held(void *context, size_t begin, size_t count, char *items, const gs_team *self) {
    (void)self;
    const long_row *row = context;
    memcpy(items, held_at(row, begin), count * row->codec->sorter->key_size);
    if (row->codec->form != GS_KEYS) {
        gs_repack(row->codec, &row->operands->input, items, count, &row->packing);
    }
}

typedef struct extremes {
    const long_row *row;
    _Atomic int64_t low;
    _Atomic int64_t high;
} extremes;

static void widen_by_share(void *context, size_t begin, size_t end, const gs_team *self) {
    extremes *job = context;
    gs_range range = gs_empty_range();
    for (; begin < end; begin += GS_BATCH) {
        const size_t length = gs_min(end - begin, GS_BATCH);
        gs_read_keys(job->row->codec, self->keys,
                     gs_stretch(job->row->operands->input, begin, length), self->spare);
        job->row->codec->encoder->widen_range(&range, self->keys, length);
    }
    int64_t low = atomic_load(&job->low);
    while (range.low < low && !atomic_compare_exchange_weak(&job->low, &low, range.low)) {
    }
    int64_t high = atomic_load(&job->high);
    while (range.high > high && !atomic_compare_exchange_weak(&job->high, &high, range.high)) {
    }
}

static gs_range find_range(long_row *row, const gs_team *team) {
    extremes job = {row, INT64_MAX, INT64_MIN};
    const size_t length = row->codec->form == GS_PREFIX_WORDS ? row->operands->input.length : 0;
    gs_team_run(team, length, 4 * GS_CHUNK, widen_by_share, &job);
    return (gs_range){atomic_load(&job.low), atomic_load(&job.high)};
}

// Writing

static void hold(void *context, size_t begin, size_t count, const char *items,
                 const gs_team *self) {
    (void)self;
    const long_row *row = context;
    memcpy(held_at(row, begin), items, count * row->codec->sorter->key_size);
}

static void write_out(void *context, size_t begin, size_t count, const char *items,
                      const gs_team *self) {
    const long_row *row = context;
    if (row->operands->count == 0) {
        hold(context, begin, count, items, self);
    } else {
        gs_write_sorted(row->codec, row->operands, begin, count, items, self->spare);
    }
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
    memcpy(self->keys, held_at(row, begin), count * sizeof(int64_t));
    gs_break_ties(row->codec, &row->operands->input, self->keys, count, &row->packing, self->spare,
                  SIZE_MAX);
    write_out(row, begin, gs_min(count, row->keep - begin), self->keys, self);
}

// Where the group that holds `position` starts or ends, within `begin` to `end`.
static size_t group_edge(const long_row *row, size_t begin, size_t end, size_t position,
                         bool after) {
    const int64_t index_mask = (int64_t)gs_index_mask(row->packing.index_bits);
    const int64_t first = gs_key_at(row->held, sizeof(int64_t), position) & ~index_mask;
    if (!after && first == INT64_MIN) {
        return begin;
    }
    const gs_run run = {held_at(row, begin), end - begin};
    return begin + gs_count_up_to(run, sizeof first, after ? first | index_mask : first - 1);
}

static bool sort_items(long_row row, size_t begin, size_t end, bool are_held, const gs_team *team);

static bool break_ties(long_row *row, size_t begin, size_t end, const gs_team *team) {
    const size_t stop = gs_min(end, row->keep);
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
            // This group is too long for one thread's buffer. Its next bits become the prefix.
            long_row group = *row;
            group.packing.shift -=
                (unsigned)gs_min(row->packing.shift, 64 - row->packing.index_bits);
            const size_t next = group_edge(row, begin, end, begin, true);
            going = sort_items(group, begin, next, true, team);
            begin = next;
        }
    }
    return going;
}

static bool sort_items(long_row row, size_t begin, size_t end, bool are_held, const gs_team *team) {
    const bool may_tie = gs_may_tie(row.codec, &row.packing);
    const gs_long_sort sort = {
        .sorter = row.codec->sorter,
        .context = &row,
        .read = are_held ? read_held : read_input,
        .write = may_tie ? hold : write_out,
        .operands = row.operands,
        .keep = may_tie ? end : row.keep,
        .is_in_place = gs_is_in_place(row.operands),
    };
    return gs_long_sort_run(&sort, begin, end, row.sort_store, team) &&
           (!may_tie || break_ties(&row, begin, end, team));
}

bool gs_sort_leftovers(const gs_codec *codec, const gs_matrix *input, gs_run items, char *store,
                       const gs_team *team) {
    char *held = (char *)items.keys;
    if (items.length > GS_CHUNK) {
        const gs_operands no_outputs = {.input = *input};
        const gs_packing packing = gs_packing_for(codec, gs_full_range(codec->encoder->key_size));
        return sort_items((long_row){codec, &no_outputs, packing, store, held, items.length}, 0,
                          items.length, true, team);
    }
    if (codec->form == GS_KEYS) {
        codec->sorter->sort_rows(held, team->spare, 1, items.length, &(gs_lookahead){0});
    } else if (items.length != 0) {
        gs_order_words(codec, input, held, items.length, team->spare);
    }
    return true;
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

static store_layout layout_for(const gs_codec *codec, unsigned team_size) {
    const gs_rows *rows = codec->rows;
    const bool needs_words = codec->form == GS_PREFIX_WORDS && !indices_can_hold_words(rows);
    const bool needs_copy = codec->form != GS_KEYS && gs_rows_in_place(rows);
    return (store_layout){
        .sort_size = gs_long_sort_store_size(rows->length, codec->sorter->key_size, team_size),
        .words_size = needs_words ? rows->length * sizeof(int64_t) : 0,
        .copy_size = needs_copy ? rows->length * rows->input.dtype.size : 0,
    };
}

size_t gs_merging_store_size(const gs_codec *codec, unsigned team_size) {
    const store_layout layout = layout_for(codec, team_size);
    return layout.sort_size + layout.words_size + layout.copy_size;
}

void gs_sort_by_merging(const gs_codec *codec, const gs_operands *row, const gs_team *team) {
    gs_note_route(GS_ROUTE_MERGING);
    gs_note_route(GS_ROUTE_CHUNKS);
    const store_layout layout = layout_for(codec, team->size);
    char *words = team->store + layout.sort_size;
    gs_operands operands = *row;
    // Values are looked up by index to the end, so the input must outlast their writing.
    const bool needs_copy = codec->form != GS_KEYS && gs_is_in_place(row);
    if (needs_copy) {
        operands.input = gs_dense_like(row->input, words + layout.words_size);
        if (!gs_copy_row(operands.input, row->input, team)) {
            return;
        }
    }
    long_row job = {codec, &operands, .sort_store = team->store, .keep = codec->rows->keep};
    job.held = layout.words_size ? words : row->indices.data;
    job.packing = gs_packing_for(codec, find_range(&job, team));
    if (!sort_items(job, 0, row->input.length, false, team) && needs_copy) {
        const gs_team restorers = gs_uncancellable(team);
        gs_copy_row(row->input, operands.input, &restorers);
    }
}
