// Serves a long row whose elements repeat. Sorting it would follow each index to memory and back,
// so each thread lists the distinct elements of its part instead. Only those are sorted, the step
// answers for each group of equal ones, and the threads hand the answers out.
#include "cpu/cpu.h"
#include "cpu/select/brackets.h"
#include "cpu/distinct/dictionary.h"
#include "cpu/ops/row_operation.h"
#include "cpu/distinct/runs.h"
#include "system/os.h"
#include "system/pool.h"

enum {
    MIN_PART = 1 << 16,
    MAX_PARTS = 64,
    MIN_COPIES = 6,         // Of the average element in a part.
    MAX_DISTINCT = 1 << 22, // In a part, so that growing its table does not delay a cancellation.
};

typedef struct grouping {
    gs_job *job;
    gs_matrix row;
    gs_matrix answers; // One of 8 bytes for each element, if wanted. At first, its number.
    size_t part_length;
    size_t most_distinct;
    atomic_bool gave_up;
    gs_dictionary parts[MAX_PARTS];
    // The entries of all the parts, end to end.
    size_t starts[MAX_PARTS + 1];
    uint64_t *counts; // Each is replaced by its answer.
    size_t *firsts;
    char *elements;
} grouping;

// Among s of d equally likely values, about s^2 / 2d repeat.
static bool sample_repeats(const grouping *g) {
    const size_t size = g->row.dtype.size;
    const size_t batches = gs_ceil_div(16 * gs_square_root(g->most_distinct), GS_DICTIONARY_BATCH);
    const size_t count = batches * GS_DICTIONARY_BATCH;
    gs_dictionary seen = {0};
    bool is_whole = true;
    for (size_t done = 0; is_whole && done < count; done += GS_DICTIONARY_BATCH) {
        char sample[GS_DICTIONARY_BATCH * sizeof(uint64_t)];
        uint64_t numbers[GS_DICTIONARY_BATCH];
        for (size_t i = 0; i < GS_DICTIONARY_BATCH; i++) {
            const size_t position = gs_sampled_position(done + i, g->row.length / count);
            gs_store_bits(sample + (i * size), size,
                          gs_load_bits(gs_stretch(g->row, position, 1).data, size));
        }
        const gs_matrix batch = {sample, g->row.dtype, 1, GS_DICTIONARY_BATCH, 0, (ptrdiff_t)size};
        is_whole = gs_dictionary_add(&seen, batch, 0, GS_DICTIONARY_BATCH, numbers);
    }
    const size_t repeats = count - seen.size;
    gs_dictionary_free(&seen);
    return is_whole && 2 * repeats * g->most_distinct >= count * count;
}

static bool goes_on(grouping *g, size_t done, const gs_team *self) {
    return !g->gave_up && (done % MIN_PART != 0 || !gs_team_should_stop(self));
}

static void list_part(void *context, size_t begin, size_t end, const gs_team *self) {
    grouping *g = context;
    gs_dictionary own = {0};
    uint64_t numbers[GS_DICTIONARY_BATCH];
    for (size_t i = begin; i < end && goes_on(g, i - begin, self); i += GS_DICTIONARY_BATCH) {
        const size_t count = gs_min(end - i, GS_DICTIONARY_BATCH);
        if (!gs_dictionary_add(&own, g->row, i, count, numbers) || own.size > g->most_distinct) {
            g->gave_up = true;
        } else if (g->answers.data) {
            gs_copy_span(
                (gs_span){gs_stretch(g->answers, i, 1).data, g->answers.element_stride, count},
                (char *)numbers, sizeof *numbers, (gs_dtype){.size = sizeof *numbers});
        }
    }
    g->parts[begin / g->part_length] = own;
}

static void collect_part(void *context, size_t begin, size_t end, const gs_team *self) {
    (void)end;
    (void)self;
    const grouping *g = context;
    const gs_dictionary *own = &g->parts[begin / g->part_length];
    const size_t start = g->starts[begin / g->part_length];
    const size_t size = g->row.dtype.size;
    for (const gs_entry *it = own->slots; it < own->slots + ((size_t)1 << own->slot_bits); it++) {
        if (it->count != 0) {
            g->counts[start + it->number] = it->count;
        }
    }
    for (size_t i = 0; i < own->size; i++) {
        g->firsts[start + i] = own->firsts[i];
        gs_store_bits(g->elements + ((start + i) * size), size,
                      gs_load_bits(gs_stretch(g->row, own->firsts[i], 1).data, size));
    }
}

static void answer_part(void *context, size_t begin, size_t end, const gs_team *self) {
    grouping *g = context;
    const size_t part = begin / g->part_length;
    const uint64_t *answers = g->counts + g->starts[part];
    const size_t last = g->parts[part].size - 1;
    const gs_matrix places = g->answers;
    for (; begin < end && goes_on(g, 0, self); begin += MIN_PART) {
        for (size_t i = begin; i < gs_min(begin + MIN_PART, end); i++) {
            char *place = gs_stretch(places, i, 1).data;
            gs_store_bits(place, 8, answers[gs_min(gs_load_bits(place, 8), last)]);
        }
    }
}

// Equal entries come from several parts, or are zeros or NaNs. The stable sort puts the earliest
// first.
static void answer_groups(grouping *g, gs_matrix sorted, const size_t *order, const gs_team *team) {
    const size_t size = sorted.dtype.size;
    const gs_folding folding = gs_folding_for(sorted.dtype);
    gs_group group = {.last_element =
                          gs_load_bits(gs_stretch(sorted, sorted.length - 1, 1).data, size)};
    for (size_t begin = 0, end = 0; begin < sorted.length && goes_on(g, group.number, team);
         group.number++) {
        group.element = gs_load_bits(gs_stretch(sorted, begin, 1).data, size);
        group.first = g->firsts[order[begin]];
        group.before += group.count;
        group.count = 0;
        do {
            const size_t later = order[gs_min(end + 16, sorted.length - 1)];
            GS_PREFETCH(&g->counts[later]);
            GS_PREFETCH(&g->firsts[later]);
            group.count += g->counts[order[end++]];
        } while (end < sorted.length &&
                 gs_folded(gs_load_bits(gs_stretch(sorted, end, 1).data, size), folding) ==
                     gs_folded(group.element, folding));
        const uint64_t answer = g->job->answer(g->job, &group);
        while (begin < end) {
            g->counts[order[begin++]] = answer;
        }
    }
}

static void sort_entries(grouping *g, size_t count, const gs_team *team) {
    const ptrdiff_t size = g->row.dtype.size;
    g->counts = gs_allocate_pages(count * ((3 * sizeof(size_t)) + (2 * (size_t)size)));
    if (!g->counts) {
        g->gave_up = true;
        return;
    }
    g->firsts = (size_t *)(g->counts + count);
    size_t *order = g->firsts + count;
    g->elements = (char *)(order + count);
    const gs_matrix unsorted = {g->elements, g->row.dtype, 1, count, 0, size};
    const gs_matrix sorted = gs_dense_like(unsorted, g->elements + (count * (size_t)size));
    const ptrdiff_t shape[] = {(ptrdiff_t)count};
    const gs_request sort = {
        .input = {unsorted.data, NULL, unsorted.dtype, 1, shape, &size},
        .order.descending = g->job->request->order.descending,
        .values = {sorted.data, NULL, sorted.dtype, 1, shape, &size},
        .indices = {(char *)order, NULL, {GS_SIGNED, 8, false}, 1, shape, (ptrdiff_t[]){8}},
    };
    gs_rows rows;
    gs_rows_from_request(&rows, &sort, team->cancel);
    if (gs_team_run(team, g->row.length, g->part_length, collect_part, g) &&
        gs_job_check(g->job, gs_cpu_sort(&rows))) {
        answer_groups(g, sorted, order, team);
        gs_team_run(team, g->answers.data ? g->row.length : 0, g->part_length, answer_part, g);
    }
    gs_free_pages(g->counts);
}

bool gs_serve_by_groups(gs_job *job, const gs_rows *rows) {
    const unsigned parts = (unsigned)gs_min(gs_workers_for(rows->length, MIN_PART), MAX_PARTS);
    grouping g = {job, .part_length =
                           gs_round_up(gs_ceil_div(rows->length, parts), GS_DICTIONARY_BATCH)};
    if (rows->count != 1 || rows->length < MIN_PART || g.part_length > UINT32_MAX) {
        return false;
    }
    gs_step_rows row;
    gs_take_block(&row, rows, gs_blocks_of(rows, 0, 1), 0);
    g.row = row.input;
    g.answers = row.result;
    if (job->request->step.kind == GS_DISTINCT) {
        g.answers = (gs_matrix){(char *)job->request->step.distinct.inverse, .element_stride = 8};
    }
    g.most_distinct = gs_min(g.part_length / MIN_COPIES, MAX_DISTINCT);
    if (!sample_repeats(&g)) {
        return false;
    }
    const gs_team team = gs_team_without_scratch(parts, rows->cancel);
    if (gs_team_run(&team, rows->length, g.part_length, list_part, &g) && !g.gave_up) {
        for (size_t part = 0; part < parts; part++) {
            g.starts[part + 1] = g.starts[part] + g.parts[part].size;
        }
        sort_entries(&g, g.starts[parts], &team);
    }
    for (size_t part = 0; part < parts; part++) {
        gs_dictionary_free(&g.parts[part]);
    }
    return !gs_job_check(job, gs_team_was_cancelled(&team) ? GS_CANCELLED : GS_OK) || !g.gave_up;
}
