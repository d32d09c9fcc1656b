// Weighted quantiles of host arrays. The weights are gathered in each row's sorted order and summed
// up, and each quantile is then a binary search among the running sums.
#include "ops/weighted_quantiles.h"

#include "cpu/ops/row_operation.h"
#include "cpu/rows/numbers.h"

#include <stdlib.h>

enum {
    STEPS_PER_POLL = 1 << 20
};

typedef struct weighing {
    gs_quantile_formula formula;
    const gs_probability *probabilities;
    // Any thread may set one. The error is raised at the end, on the caller's thread.
    const char *_Atomic *fault;
} weighing;

// One row of a block.
typedef struct weighted_row {
    const weighing *wanted;
    gs_matrix indices;
    gs_matrix weights; // This and the mask are all that the indices can point to.
    gs_matrix mask;
    double *sums; // First the weights in sorted order, then their running sums.
} weighted_row;

GS_SPECIALIZED void gather_sized(weighted_row row, size_t begin, size_t end, size_t size) {
    const gs_number_row weights = gs_numbers_in(row.weights, size);
    bool are_valid = true;
    for (size_t i = begin; i < end; i++) {
        gs_prefetch_indexed(row.weights, row.indices, i);
        const size_t index = gs_index_at(row.indices, i, row.weights.length);
        const bool is_masked = row.mask.data && *gs_stretch(row.mask, index, 1).data;
        const double weight = is_masked ? 0 : gs_number_at(weights, index);
        are_valid &= weight >= 0; // An infinite weight shows in the total.
        row.sums[i] = weight;
    }
    if (!are_valid) {
        *row.wanted->fault = "Weights must be non-negative, and not NaN";
    }
}

static void gather_weights(void *context, size_t begin, size_t end, const gs_team *self) {
    (void)self;
    const weighted_row *row = context;
    GS_FOR_SIZE(row->weights.dtype.size, gather_sized, *row, begin, end);
}

// One thread adds them in order. Any other order would round differently from NumPy's, and a share
// that should just reach a probability could then fall short of it.
static void add_up(double *sums, size_t count, const gs_team *team) {
    double total = 0;
    for (size_t begin = 0; begin < count && (begin == 0 || !gs_team_should_stop(team));
         begin += STEPS_PER_POLL) {
        for (size_t i = begin; i < gs_min(begin + STEPS_PER_POLL, count); i++) {
            total += sums[i];
            sums[i] = total;
        }
    }
}

// As in NumPy, the share is rounded to the precision of the probabilities before it is compared.
static size_t position_reaching(const double *sums, size_t count, double q, gs_format precision) {
    const double total = sums[count - 1];
    size_t first = 0;
    for (size_t span = count; span > 1; span -= span / 2) {
        const size_t probe = first + (span / 2);
        const double sum = sums[probe - 1];
        const bool reaches = (sum > 0) & (gs_rounded(sum / total, precision) >= q);
        first = reaches ? first : probe;
    }
    return first;
}

// How many of a sorted row's first elements its quantiles are taken from. Zero if it has none.
// Masked integers are among them, since they tie with the greatest integer, but they weigh nothing.
static size_t count_sample(gs_row_operation *operation, gs_row_census census, const double *sums) {
    const weighing *wanted = operation->context;
    const bool skips_nan = wanted->formula.skips_nan;
    const size_t unmasked = census.length - census.masked;
    const size_t count =
        gs_missing(wanted->formula.source) ? unmasked - census.nans : census.length;
    if (census.length != 0 && !isfinite(sums[census.length - 1]) && !*wanted->fault) {
        *wanted->fault = "Weights included NaN, inf or were all zero: a row's sum is not finite";
    }
    if (unmasked == (skips_nan ? census.nans : 0)) {
        if (census.length != 0) {
            gs_raise_report(operation);
        }
        return 0;
    }
    if (sums[(skips_nan ? count : census.length) - 1] == 0 && !*wanted->fault) {
        *wanted->fault = "Weights included NaN, inf or were all zero: a row's are all zero";
    }
    return skips_nan || census.nans == 0 ? count : 0;
}

static void read_rows(gs_row_operation *operation, const gs_sorted_block *block, size_t begin,
                      size_t end, const gs_team *team) {
    const weighing *wanted = operation->context;
    const gs_quantile_formula formula = wanted->formula;
    const gs_matrix output = block->given.outputs[0];
    const size_t size = block->values.dtype.size;
    size_t searches = 0;
    for (size_t number = begin; number < end; number++) {
        const gs_matrix sorted = gs_row_in_block(block, block->values, number);
        const size_t given_row = block->offsets ? 0 : number;
        const size_t start =
            block->offsets ? (size_t)block->offsets[number] : number * sorted.length;
        weighted_row row = {
            wanted,
            gs_row_in_block(block, block->indices, number),
            gs_one_row(block->given.weights, given_row),
            block->masked ? gs_one_row(block->given.mask, given_row) : block->given.mask,
            (double *)block->scratch + start,
        };
        const size_t share = gs_team_share(team, sorted.length + 1, 1);
        if (sorted.length != 0 && !gs_team_run(team, sorted.length, share, gather_weights, &row)) {
            return;
        }
        add_up(row.sums, sorted.length, team);
        const size_t count = count_sample(
            operation, GS_FOR_SIZE(size, gs_census_of_row, block, number, formula.source),
            row.sums);
        for (size_t i = 0; i < output.length; i++) {
            if (++searches % STEPS_PER_POLL == 0 && gs_team_should_stop(team)) {
                return;
            }
            uint64_t quantile = gs_missing(formula.result);
            if (count != 0) {
                const size_t position = position_reaching(
                    row.sums, count, wanted->probabilities[i].q, formula.positions);
                const uint64_t element = gs_element_at(sorted, position, size);
                quantile = gs_quantile_of(formula, element, element, GS_HALF);
            }
            gs_store_result(output, number, i, quantile);
        }
    }
}

static void read_block(gs_row_operation *operation, const gs_sorted_block *block,
                       const gs_team *team) {
    gs_read_rows(operation, block, team, read_rows);
}

gs_status gs_cpu_weighted_quantiles(const gs_job *job) {
    const gs_call *call = job->call;
    const gs_quantiles quantiles = gs_quantiles_of(call);
    gs_probability *probabilities = NULL;
    GS_TRY(gs_list_probabilities(&quantiles, &probabilities));
    const char *_Atomic fault = NULL;
    const weighing wanted = {gs_formula_for(&quantiles, call->inputs->dtype, call->outputs->dtype),
                             probabilities, &fault};
    gs_row_operation operation = {read_block, .context = &wanted, .reduces = true,
                                  .scratch_per_element = sizeof(double)};
    const gs_status status = gs_run_on_rows(job, &operation);
    free(probabilities);
    const char *message = fault;
    return status == GS_OK && message ? gs_fail(GS_INVALID_ARGUMENT, "%s", message) : status;
}
