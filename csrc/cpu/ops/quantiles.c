// Quantiles of host arrays. A few quantiles of long rows are found by selection. All others are
// read from sorted rows.
#include "ops/quantiles.h"

#include "cpu/ops/row_operation.h"
#include "cpu/select/select.h"

#include <stdlib.h>

typedef struct wanted_quantiles {
    gs_quantile_formula formula;
    const gs_probability *probabilities;
} wanted_quantiles;

// How many of a sorted row's first elements its quantiles are taken from. Zero if it has none.
static size_t count_sample(gs_row_operation *operation, gs_row_census census) {
    const bool skips_nan = ((const wanted_quantiles *)operation->context)->formula.skips_nan;
    const size_t count = census.length - census.masked - (skips_nan ? census.nans : 0);
    if (count == 0 && census.length != 0) {
        gs_raise_report(operation);
    }
    return skips_nan || census.nans == 0 ? count : 0;
}

// From sorted rows --------------------------------------------------------------------------------

typedef struct block_reading {
    gs_row_operation *operation;
    const gs_sorted_block *block;
} block_reading;

enum {
    ROWS_AT_ONCE = 256,
    CACHED_POSITIONS = 64,
    QUANTILES_PER_POLL = 256,
};

// A quantile's position depends only on a row's count, and takes longer to compute than the
// quantile itself. So positions are cached, under the low bits of the count.
GS_SPECIALIZED void read_rows(const block_reading *reading, size_t begin, size_t end,
                              const gs_team *self, size_t size) {
    const wanted_quantiles *wanted = reading->operation->context;
    const gs_quantile_formula formula = wanted->formula;
    const gs_sorted_block block = *reading->block;
    const gs_matrix output = block.given.outputs[0];
    size_t counts[ROWS_AT_ONCE];
    for (size_t row = begin; row < end; row++) {
        counts[row - begin] =
            count_sample(reading->operation, gs_census_of_row(&block, row, formula.source, size));
    }
    for (size_t number = 0; number < output.length; number++) {
        if ((number + 1) % QUANTILES_PER_POLL == 0 && gs_team_should_stop(self)) {
            return;
        }
        size_t cached_counts[CACHED_POSITIONS] = {0};
        gs_position cached[CACHED_POSITIONS];
        for (size_t row = begin; row < end; row++) {
            const size_t count = counts[row - begin];
            uint64_t quantile = gs_missing(formula.result);
            if (count != 0) {
                gs_position *at = &cached[count % CACHED_POSITIONS];
                if (cached_counts[count % CACHED_POSITIONS] != count) {
                    cached_counts[count % CACHED_POSITIONS] = count;
                    *at = gs_position_of(formula, wanted->probabilities[number], count);
                }
                const gs_matrix sorted = gs_row_in_block(&block, block.values, row);
                quantile = gs_quantile_of(formula, gs_element_at(sorted, at->low, size),
                                          gs_element_at(sorted, at->high, size), at->weight);
            }
            gs_store_result(output, row, number, quantile);
        }
    }
}

static void read_share(void *context, size_t begin, size_t end, const gs_team *self) {
    const block_reading *reading = context;
    GS_FOR_SIZE(reading->block->values.dtype.size, read_rows, reading, begin, end, self);
}

static void read_block(gs_row_operation *operation, const gs_sorted_block *block,
                       const gs_team *team) {
    gs_team_run(team, block->rows, ROWS_AT_ONCE, read_share, &(block_reading){operation, block});
}

// By selection ------------------------------------------------------------------------------------

static bool select_in_row(void *context, const gs_selectable_row *row) {
    gs_row_operation *operation = context;
    const wanted_quantiles *wanted = operation->context;
    const gs_matrix output = row->block->outputs[0];
    const size_t count = count_sample(operation, row->census);
    for (size_t number = 0; number < output.length; number++) {
        uint64_t quantile = gs_missing(wanted->formula.result);
        if (count != 0) {
            const gs_position at =
                gs_position_of(wanted->formula, wanted->probabilities[number], count);
            gs_element_pair found;
            if (!gs_select(row, number, (gs_rank_pair){at.low, at.high}, &found)) {
                return false;
            }
            quantile = gs_quantile_of(wanted->formula, found.low, found.high, at.weight);
        }
        gs_store_result(output, row->number, number, quantile);
    }
    return true;
}

static bool try_selection(gs_row_operation *operation, const gs_call_rows *rows) {
    if (!gs_should_select(&rows->input, rows->output_length)) {
        return false;
    }
    const wanted_quantiles *wanted = operation->context;
    gs_selection selection = {select_in_row, gs_sort_missed_row, operation,
                              .queries = rows->output_length};
    for (size_t number = 0; number < selection.queries; number++) {
        selection.fractions[number] = wanted->probabilities[number].q;
    }
    gs_note_status(operation, gs_select_in_rows(&selection, rows));
    return true;
}

gs_status gs_cpu_quantiles(const gs_job *job) {
    const gs_call *call = job->call;
    const gs_quantiles quantiles = gs_quantiles_of(call);
    gs_probability *probabilities = NULL;
    GS_TRY(gs_list_probabilities(&quantiles, &probabilities));
    const wanted_quantiles wanted = {
        gs_formula_for(&quantiles, call->inputs->dtype, call->outputs->dtype), probabilities};
    gs_row_operation operation = {
        read_block, try_selection, &wanted,
        gs_least_length_to_select(call->inputs->dtype, gs_quantile_count(&quantiles)),
        .reduces = true};
    const gs_status status = gs_run_on_rows(job, &operation);
    free(probabilities);
    return status;
}
