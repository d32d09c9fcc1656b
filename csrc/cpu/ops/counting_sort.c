// A counting sort in three passes. The input is cut into one part for each thread. Each part counts
// its codes; a running sum over codes, and over parts within a code, turns every count into the
// place where those elements go; and each part then moves its elements, in their order.
#include "ops/counting_sort.h"

#include "common/elements.h"
#include "cpu/kernels.h"
#include "cpu/rows/team.h"
#include "system/arithmetic.h"
#include "system/pool.h"

enum {
    LEAST_PART = 1 << 16,        // Elements that repay another thread.
    ELEMENTS_PER_POLL = 1 << 20, // Between two looks for Ctrl-C.
    MANY_CODES = 1 << 13,        // With more, a line for each no longer stays in the cache.
    LOOKAHEAD = 32,              // Elements.
    TABLE_LOOKAHEAD = 2 * LOOKAHEAD,
};

typedef struct counting_sort {
    const uint32_t *codes;
    size_t length;
    size_t part_length;
    size_t code_count;
    size_t *tables; // For each part, a line with an entry for each code.
    size_t table_pitch;
    const char *source;
    char *target;
    size_t element_size;
    bool undoes;
} counting_sort;

typedef void pass_function(const counting_sort *sort, size_t *table, size_t begin, size_t end);

static inline size_t code_at(const counting_sort *sort, size_t i) {
    return gs_min(sort->codes[i], sort->code_count - 1);
}

static void count(const counting_sort *sort, size_t *table, size_t begin, size_t end) {
    const counting_sort own = *sort; // The compiler knows that no count can overwrite a copy.
    for (size_t i = begin; i < end; i++) {
        table[code_at(&own, i)]++;
    }
}

GS_SPECIALIZED void move_sized(counting_sort sort, size_t *next_place, size_t begin, size_t end,
                               bool undoes, size_t size) {
    assert(sort.source || !undoes);
    const char *grouped = undoes ? sort.source : sort.target;
    for (size_t i = begin; i < end; i++) {
        const size_t place = next_place[code_at(&sort, i)]++;
        if (sort.code_count <= MANY_CODES) {
            // The hardware prefetches only a few dozen streams, and here each group is one.
            GS_PREFETCH(grouped + (place * size) + GS_CACHE_LINE);
        } else if (i + TABLE_LOOKAHEAD < end) {
            // A group's next line would be evicted before its turn, so a later element's place is
            // fetched instead. That needs its entry in the table, which is fetched earlier still.
            GS_PREFETCH(&next_place[code_at(&sort, i + TABLE_LOOKAHEAD)]);
            GS_PREFETCH(grouped + (next_place[code_at(&sort, i + LOOKAHEAD)] * size));
        }
        const size_t from = undoes ? place : i;
        gs_store_bits(sort.target + ((undoes ? i : place) * size), size,
                      sort.source ? gs_load_bits(sort.source + (from * size), size) : from);
    }
}

static void move(const counting_sort *sort, size_t *table, size_t begin, size_t end) {
    if (sort->undoes) {
        GS_FOR_SIZE(sort->element_size, move_sized, *sort, table, begin, end, true);
    } else {
        GS_FOR_SIZE(sort->element_size, move_sized, *sort, table, begin, end, false);
    }
}

typedef struct pass {
    const counting_sort *sort;
    pass_function *run;
} pass;

static void run_on_part(void *context, size_t begin, size_t end, const gs_team *self) {
    const pass *job = context;
    size_t *table = job->sort->tables + (begin / job->sort->part_length * job->sort->table_pitch);
    for (; begin < end && !gs_team_should_stop(self); begin += ELEMENTS_PER_POLL) {
        job->run(job->sort, table, begin, gs_min(begin + ELEMENTS_PER_POLL, end));
    }
}

static void run_pass(const counting_sort *sort, pass_function *run, const gs_team *team) {
    gs_team_run(team, sort->length, sort->part_length, run_on_part, &(pass){sort, run});
}

static void turn_counts_into_places(const counting_sort *sort, size_t parts, ptrdiff_t *totals) {
    size_t place = 0;
    for (size_t code = 0; code < sort->code_count; code++) {
        const size_t first_place = place;
        for (size_t part = 0; part < parts; part++) {
            size_t *entry = &sort->tables[(part * sort->table_pitch) + code];
            const size_t found = *entry;
            *entry = place;
            place += found;
        }
        totals[code] = (ptrdiff_t)(place - first_place);
    }
}

gs_status gs_cpu_counting_sort(const gs_job *job) {
    const gs_array *codes = &job->call->inputs[GS_COUNTING_CODES];
    const gs_array *counts = &job->call->outputs[GS_COUNTING_COUNTS];
    const gs_array *target = &job->call->outputs[GS_COUNTING_TARGET];
    counting_sort sort = {
        .codes = (const uint32_t *)codes->data,
        .length = (size_t)codes->shape[0],
        .code_count = (size_t)counts->shape[0],
        .source = job->call->inputs[GS_COUNTING_SOURCE].data,
        .target = target->data,
        .element_size = target->dtype.size,
        .undoes = job->call->parameters[GS_COUNTING_UNDOES].integer != 0,
    };
    // A part is no shorter than its table, so that the tables cost less than the elements do.
    const unsigned parts = gs_workers_for(sort.length, gs_max(LEAST_PART, sort.code_count));
    sort.part_length = gs_max(gs_ceil_div(sort.length, parts), 1);
    sort.table_pitch = gs_round_up(sort.code_count, 2 * GS_CACHE_LINE / sizeof(size_t));
    const gs_scratch_sizes needs = {.workspace_size = parts * sort.table_pitch * sizeof(size_t)};

    gs_team team;
    GS_TRY(gs_team_open(&team, parts, needs, GS_SHARE_ROW, job->cancel));
    sort.tables = memset(team.workspace, 0, needs.workspace_size);
    run_pass(&sort, count, &team);
    turn_counts_into_places(&sort, parts, (ptrdiff_t *)counts->data);
    if (sort.target && !gs_team_was_cancelled(&team)) {
        run_pass(&sort, move, &team);
    }
    return gs_team_close(&team);
}
