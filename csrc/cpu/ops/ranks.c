// Ranks of host arrays: each sorted element's rank is written where its index points. One long row
// with many repeats goes through a dictionary instead, with the ranks as its codes.
#include "ops/ranks.h"

#include "cpu/distinct/encoding.h"
#include "cpu/distinct/runs.h"
#include "cpu/ops/row_operation.h"

#include <math.h>

// The rank of the element at a sorted `position`. Its run of equal elements is the row's
// `run_number`-th, and reaches from `begin` to `end`.
static inline double rank_of(gs_rank_method method, size_t position, size_t run_number,
                             size_t begin, size_t end) {
    const gs_tie_weights weights = gs_tie_weights_of(method);
    const size_t twice = method == GS_DENSE_RANK
                             ? 2 * run_number
                             : (2 * position) - (weights.low * (position - begin)) +
                                   (weights.high * (end - 1 - position));
    return 0.5 * (double)(int64_t)(twice + 2);
}

// From sorted rows --------------------------------------------------------------------------------

typedef struct row_ranking {
    gs_rank_method method;
    gs_matrix indices;
    gs_matrix output; // All that the indices can point to.
} row_ranking;

GS_SPECIALIZED void scatter(const row_ranking *row, size_t position, double rank) {
    gs_prefetch_indexed(row->output, row->indices, position);
    const size_t index = gs_index_at(row->indices, position, row->output.length);
    memcpy(gs_stretch(row->output, index, 1).data, &rank, sizeof rank);
}

static void scatter_ranks(const void *context, const gs_run_batch *runs) {
    const row_ranking row = *(const row_ranking *)context;
    const size_t begin = runs->begin;
    const size_t end = runs->end;
    const bool has_ties = runs->bounds[runs->count] - runs->bounds[0] != runs->count;
    if (!has_ties && row.method != GS_DENSE_RANK) {
        for (size_t i = begin; i < end; i++) {
            scatter(&row, i, (double)(int64_t)(i + 1));
        }
        return;
    }
    for (size_t i = begin; i < end; i++) {
        const size_t run = runs->run_of[i - begin];
        scatter(&row, i,
                rank_of(row.method, i, runs->first_number + run, runs->bounds[run],
                        runs->bounds[run + 1]));
    }
}

static void scatter_nans(void *context, size_t begin, size_t end, const gs_team *self) {
    (void)self;
    const row_ranking row = *(const row_ranking *)context;
    for (size_t i = begin; i < end; i++) {
        scatter(&row, i, (double)NAN);
    }
}

static void rank_rows(gs_row_operation *operation, const gs_sorted_block *block, size_t begin,
                      size_t end, const gs_team *team) {
    const gs_ranks *wanted = operation->context;
    const gs_format format = gs_format_of(block->values.dtype);
    const gs_matrix output = block->given.outputs[0];
    for (size_t number = begin; number < end; number++) {
        const gs_matrix values = gs_row_in_block(block, block->values, number);
        row_ranking row = {wanted->method, gs_row_in_block(block, block->indices, number),
                           block->offsets ? output : gs_one_row(output, number)};
        const size_t nans = gs_count_nans(values, format, values.dtype.size);
        const size_t unranked = nans == 0 || wanted->skips_nan ? nans : values.length;
        const size_t ranked = values.length - unranked;
        gs_visit_runs(gs_stretch(values, 0, ranked), row.method == GS_DENSE_RANK, scatter_ranks,
                      &row, team);
        if (unranked != 0) {
            gs_raise_report(operation);
            row.indices = gs_stretch(row.indices, ranked, unranked);
            gs_team_run(team, unranked, gs_team_share(team, unranked, 1), scatter_nans, &row);
        }
    }
}

static void read_block(gs_row_operation *operation, const gs_sorted_block *block,
                       const gs_team *team) {
    gs_read_rows(operation, block, team, rank_rows);
}

// By dictionary -----------------------------------------------------------------------------------

static uint64_t rank_of_value(void *context, const gs_distinct_value *value) {
    gs_row_operation *operation = context;
    const gs_ranks *wanted = operation->context;
    // Unless NaN is skipped, a NaN at the end of the order spoils every rank.
    const uint64_t tested = wanted->skips_nan ? value->element : value->last_in_order;
    const gs_format format = gs_format_of(operation->job->call->inputs->dtype);
    if (gs_is_missing(tested << (64 - format.width), format)) {
        gs_raise_report(operation);
        return gs_bits_of((double)NAN);
    }
    return gs_bits_of(rank_of(wanted->method, value->before, value->number, value->before,
                              value->before + value->count));
}

static bool try_dictionary(gs_row_operation *operation, const gs_call_rows *rows) {
    const gs_ranks *wanted = operation->context;
    // Ordinal ranks differ among equal elements, so no one code serves them all.
    if (rows->input.count != 1 || wanted->method == GS_ORDINAL_RANK) {
        return false;
    }
    gs_row_block row;
    gs_take_block(&row, rows, gs_blocks_of(&rows->input, 0, 1), 0);
    const gs_encoding encoding = {row.values, wanted->descending, rank_of_value,
                                  operation,  row.outputs[0],     rows->input.cancel};
    bool is_done = false;
    return !gs_note_status(operation, gs_try_to_encode(&encoding, &is_done)) || is_done;
}

gs_status gs_cpu_ranks(const gs_job *job) {
    const gs_ranks wanted = gs_ranks_of(job->call);
    gs_row_operation operation = {read_block, try_dictionary, &wanted,
                                  .descending = wanted.descending, .scatters_output = true};
    return gs_run_on_rows(job, &operation);
}
