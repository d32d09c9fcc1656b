// Writes the rank of each sorted element where its index points.
#include "ops/ranks.h"
#include "cpu/ops/row_operation.h"
#include "cpu/distinct/runs.h"

#include <math.h>

typedef struct ranking {
    gs_rank_method method;
    gs_matrix indices;
    gs_matrix result; // All that the indices can point to.
} ranking;

GS_SPECIALIZED void put(const ranking *r, size_t position, double rank) {
    gs_prefetch_indexed(r->result, r->indices, position);
    const size_t index = gs_index_at(r->indices, position, r->result.length);
    memcpy(gs_stretch(r->result, index, 1).data, &rank, sizeof rank);
}

// Of the element at a sorted position, in the run of that number from `begin` to `end`.
static inline double rank_of(gs_rank_method method, size_t position, size_t number, size_t begin,
                             size_t end) {
    const gs_tie_weights weights = gs_tie_weights_of(method);
    const size_t twice = method == GS_DENSE_RANK
                             ? 2 * number
                             : (2 * position) - (weights.low * (position - begin)) +
                                   (weights.high * (end - 1 - position));
    return 0.5 * (double)(int64_t)(twice + 2);
}

uint64_t gs_rank_of_group(gs_job *job, const gs_group *group) {
    const gs_ranks *wanted = &job->request->step.ranks;
    const uint64_t telling = wanted->skips_nan ? group->element : group->last_element;
    const gs_format format = gs_format_of(job->request->input.dtype);
    if (gs_is_missing(telling << (64 - format.width), format)) {
        gs_raise_tally(job);
        return gs_bits_of((double)NAN);
    }
    return gs_bits_of(rank_of(wanted->method, group->before, group->number, group->before,
                              group->before + group->count));
}

static void put_ranks(const void *context, const gs_run_batch *runs) {
    const ranking r = *(const ranking *)context;
    const size_t begin = runs->begin;
    const size_t end = runs->end;
    const bool has_ties = runs->bounds[runs->count] - runs->bounds[0] != runs->count;
    if (!has_ties && r.method != GS_DENSE_RANK) {
        for (size_t i = begin; i < end; i++) {
            put(&r, i, (double)(int64_t)(i + 1));
        }
        return;
    }
    for (size_t i = begin; i < end; i++) {
        const size_t run = runs->run_of[i - begin];
        put(&r, i,
            rank_of(r.method, i, runs->first_number + run, runs->bounds[run],
                    runs->bounds[run + 1]));
    }
}

static void put_nan(void *context, size_t begin, size_t end, const gs_team *self) {
    (void)self;
    const ranking r = *(const ranking *)context;
    for (size_t i = begin; i < end; i++) {
        put(&r, i, (double)NAN);
    }
}

typedef struct rows_to_rank {
    gs_job *job;
    const gs_slab *slab;
} rows_to_rank;

static void rank_rows(void *context, size_t begin, size_t end, const gs_team *team) {
    const rows_to_rank *rows = context;
    const gs_slab *slab = rows->slab;
    const gs_ranks *wanted = &rows->job->request->step.ranks;
    const gs_format format = gs_format_of(slab->values.dtype);
    for (size_t row = begin; row < end; row++) {
        const gs_matrix values = gs_row_in_slab(slab, slab->values, row);
        ranking r = {wanted->method, gs_row_in_slab(slab, slab->indices, row),
                     slab->offsets ? slab->result : gs_one_row(slab->result, row)};
        size_t missing = gs_count_missing(values, format, values.dtype.size);
        missing = missing == 0 || wanted->skips_nan ? missing : values.length;
        const size_t ranked = values.length - missing;
        gs_visit_runs(gs_stretch(values, 0, ranked), r.method == GS_DENSE_RANK, put_ranks, &r,
                      team);
        if (missing != 0) {
            gs_raise_tally(rows->job);
            r.indices = gs_stretch(r.indices, ranked, missing);
            gs_team_run(team, missing, gs_team_share(team, missing, 1), put_nan, &r);
        }
    }
}

void gs_write_ranks(gs_job *job, const gs_slab *slab, const gs_team *team) {
    rows_to_rank rows = {job, slab};
    const size_t length = gs_ceil_div(slab->values.rows * slab->values.length, slab->rows);
    if (length >= GS_MIN_SHARE) {
        rank_rows(&rows, 0, slab->rows, team);
    } else {
        gs_team_run(team, slab->rows, gs_team_share(team, slab->rows, length + 1), rank_rows,
                    &rows);
    }
}
