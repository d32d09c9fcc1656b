// Sorts one long row by gs_long_sort, and then orders the words whose prefixes tie.
#include "cpu/sort/long_sort.h"
#include "cpu/sort/methods.h"
#include "cpu/sort/ties.h"

// Ties

enum {
    MAX_STRETCHES = 256
};

// Consecutive stretches of pending words, whose ties threads can break independently. Each fits a
// thread's buffer, and no group of words with one prefix is split between two.
typedef struct stretches {
    const gs_long_sort *sort;
    size_t count;
    size_t bounds[MAX_STRETCHES + 1];
} stretches;

static void finish_stretch(void *context, size_t stretch, size_t next, const gs_team *self) {
    const stretches *list = context;
    const gs_long_sort *sort = list->sort;
    const size_t begin = list->bounds[stretch];
    const size_t count = list->bounds[next] - begin;
    memcpy(self->keys, (const int64_t *)sort->pending + begin, count * sizeof(int64_t));
    gs_break_ties(sort->codec, &sort->row->input, self->keys, count, &sort->packing, self->spare,
                  SIZE_MAX);
    gs_long_sort_write(sort, begin, (gs_run){self->keys, gs_min(count, sort->keep - begin)}, true,
                       self->spare);
}

// Where the group that holds `position` starts or ends, within `begin` to `end`.
static size_t group_edge(const gs_long_sort *sort, size_t begin, size_t end, size_t position,
                         bool after) {
    const int64_t *words = (const int64_t *)sort->pending;
    const int64_t index_mask = (int64_t)gs_index_mask(sort->packing.index_bits);
    const int64_t first = words[position] & ~index_mask;
    if (!after && first == INT64_MIN) {
        return begin;
    }
    const gs_run run = {(const char *)(words + begin), end - begin};
    return begin + gs_count_up_to(run, sizeof first, after ? first | index_mask : first - 1);
}

// Lists stretches from `begin`, until a group is too long for one thread's buffer.
static stretches list_stretches(const gs_long_sort *sort, size_t begin, size_t end, size_t share) {
    stretches list = {sort, .bounds = {begin}};
    while (begin < gs_min(end, sort->keep) && list.count < MAX_STRETCHES) {
        const size_t last = gs_min(begin + share, end) - 1;
        size_t next = group_edge(sort, begin, end, last, true);
        next = next - begin <= GS_CHUNK ? next : group_edge(sort, begin, end, last, false);
        if (next == begin) {
            break;
        }
        list.bounds[++list.count] = begin = next;
    }
    return list;
}

static bool sort_items(const gs_long_sort *sort, size_t begin, size_t end, const gs_team *team) {
    const size_t share = gs_min(gs_ceil_div(end - begin, team->size), GS_CHUNK);
    bool going = gs_long_sort_run(sort, begin, end, team);
    while (going && gs_may_tie(sort->codec, &sort->packing) && begin < gs_min(end, sort->keep)) {
        stretches list = list_stretches(sort, begin, end, share);
        size_t next = list.bounds[list.count];
        if (list.count != 0) {
            going = gs_team_run(team, list.count, 1, finish_stretch, &list);
        } else {
            // The next group is too long for one thread. The team sorts it like a row, with the
            // next bits of its keys as the prefix.
            gs_long_sort group = *sort;
            group.reads_pending = true;
            group.packing.shift -=
                (unsigned)gs_min(group.packing.shift, 64 - group.packing.index_bits);
            next = group_edge(sort, begin, end, begin, true);
            going = sort_items(&group, begin, next, team);
        }
        begin = next;
    }
    return going;
}

bool gs_sort_remainder(const gs_codec *codec, const gs_matrix *input, gs_run items, char *workspace,
                       const gs_team *team) {
    char *pending = (char *)items.keys;
    if (items.length > GS_CHUNK) {
        const gs_operands no_outputs = {.input = *input};
        const gs_packing packing = gs_packing_for(codec, gs_full_range(codec->encoder->key_size));
        return sort_items(
            &(gs_long_sort){codec, &no_outputs, packing, workspace, pending, true, items.length}, 0,
            items.length, team);
    }
    if (codec->form == GS_KEYS) {
        codec->sorter->sort_rows(pending, team->spare, 1, items.length, &(gs_lookahead){0});
    } else if (items.length != 0) {
        gs_order_words(codec, input, pending, items.length, team->spare);
    }
    return true;
}

// The method

// Only words with a prefix depend on the range of the row's keys.
static gs_packing packing_of_row(const gs_codec *codec, gs_matrix input, const gs_team *team) {
    const bool needs_range = codec->form == GS_PREFIX_WORDS;
    return gs_packing_for(codec,
                          needs_range ? gs_range_of_row(codec, input, team) : gs_empty_range());
}

// The workspace holds gs_long_sort's, then the pending words, then a copy of the input.
typedef struct workspace_layout {
    size_t sort_size;
    size_t words_size;
    size_t copy_size;
} workspace_layout;

// A dense, aligned int64 output has room for the pending words, which saves scratch memory.
static bool indices_can_hold_words(const gs_rows *rows) {
    uintptr_t address_bits = (uintptr_t)rows->indices.data;
    for (int axis = 0; axis < rows->ndim; axis++) {
        address_bits |= (uintptr_t)rows->indices.strides[axis];
    }
    return rows->indices.data && rows->indices.dtype.size == 8 &&
           rows->indices.element_stride == 8 && rows->keep == rows->length && address_bits % 8 == 0;
}

static workspace_layout layout_for(const gs_codec *codec, unsigned team_size) {
    const gs_rows *rows = codec->rows;
    const bool needs_words = codec->form == GS_PREFIX_WORDS && !indices_can_hold_words(rows);
    const bool needs_copy = codec->form != GS_KEYS && gs_rows_in_place(rows);
    return (workspace_layout){
        .sort_size = gs_long_sort_workspace_size(rows->length, codec->sorter->key_size, team_size),
        .words_size = needs_words ? rows->length * sizeof(int64_t) : 0,
        .copy_size = needs_copy ? rows->length * rows->input.dtype.size : 0,
    };
}

size_t gs_merging_workspace_size(const gs_codec *codec, unsigned team_size) {
    const workspace_layout layout = layout_for(codec, team_size);
    return layout.sort_size + layout.words_size + layout.copy_size;
}

void gs_sort_by_merging(const gs_codec *codec, const gs_operands *row, const gs_team *team) {
    gs_note_route(GS_ROUTE_MERGING);
    gs_note_route(GS_ROUTE_CHUNKS);
    const workspace_layout layout = layout_for(codec, team->size);
    char *words = team->workspace + layout.sort_size;
    gs_operands operands = *row;
    // Words fetch their values from the input until the last is written, so a sort in place works
    // from a copy.
    const bool needs_copy = codec->form != GS_KEYS && gs_is_in_place(row);
    if (needs_copy) {
        operands.input = gs_dense_like(row->input, words + layout.words_size);
        if (!gs_copy_row(operands.input, row->input, team)) {
            return;
        }
    }
    const gs_long_sort sort = {codec,
                               &operands,
                               packing_of_row(codec, operands.input, team),
                               team->workspace,
                               .pending = layout.words_size ? words : row->indices.data,
                               .keep = codec->rows->keep};
    if (!sort_items(&sort, 0, row->input.length, team) && needs_copy) {
        const gs_team restorers = gs_uncancellable(team);
        gs_copy_row(row->input, operands.input, &restorers);
    }
}
