// The median absolute deviation of host arrays. Short rows are sorted, and then searched. A long
// row takes two selections: one of its median, and one among the deviations from that.
#include "ops/median_abs_deviation.h"

#include "cpu/ops/row_operation.h"
#include "cpu/rows/numbers.h"
#include "cpu/select/select.h"
#include "ops/deviations.h"
#include "system/pool.h"

// How many of a sorted row's first elements count. Zero if the row has no MAD.
static inline size_t count_sample(gs_row_operation *operation, gs_row_census census) {
    if (census.nans != 0) {
        gs_raise_report(operation);
        if (!operation->job->call->parameters[GS_MAD_SKIPS_NAN].integer) {
            return 0;
        }
    }
    return census.length - census.masked - census.nans;
}

// From sorted rows --------------------------------------------------------------------------------

GS_SPECIALIZED void read_rows_of_size(gs_row_operation *operation, const gs_sorted_block *block,
                                      size_t begin, size_t end, size_t size) {
    const double scale = operation->job->call->parameters[GS_MAD_SCALE].real;
    const gs_matrix output = block->given.outputs[0];
    const gs_format source = gs_format_of(block->values.dtype);
    const gs_format result = gs_format_of(output.dtype);
    for (size_t row = begin; row < end; row++) {
        const size_t count = count_sample(operation, gs_census_of_row(block, row, source, size));
        const gs_number_row sorted =
            gs_numbers_in(gs_row_in_block(block, block->values, row), size);
        gs_store_result(output, row, 0, gs_mad_of_row(sorted, count, scale, result));
    }
}

static void read_rows(gs_row_operation *operation, const gs_sorted_block *block, size_t begin,
                      size_t end, const gs_team *team) {
    (void)team;
    GS_FOR_SIZE(block->values.dtype.size, read_rows_of_size, operation, block, begin, end);
}

static void read_block(gs_row_operation *operation, const gs_sorted_block *block,
                       const gs_team *team) {
    gs_read_rows(operation, block, team, read_rows);
}

// By selection ------------------------------------------------------------------------------------

// One row on its way through the second selection.
typedef struct deviating_row {
    gs_row_operation *operation;
    gs_matrix values;
    double median;
    gs_matrix deviations; // In the output's dtype. A NaN's deviation is NaN.
    size_t count;
    bool is_found;
    uint64_t mad; // As an element of the output.
} deviating_row;

static bool select_middle(const gs_selectable_row *row, size_t count, gs_dtype dtype, double *low,
                          double *high) {
    gs_element_pair found;
    if (!gs_select(row, 0, (gs_rank_pair){(count - 1) / 2, count / 2}, &found)) {
        return false;
    }
    *low = gs_number_of(found.low, gs_format_of(dtype));
    *high = gs_number_of(found.high, gs_format_of(dtype));
    return true;
}

// Dense floats get loops of their own, which the compiler vectorizes.
static void write_deviations(void *context, size_t begin, size_t end, const gs_team *self) {
    (void)self;
    const deviating_row *row = context;
    const double median = row->median;
    gs_number_row values = gs_numbers_in(row->values, row->values.dtype.size);
    const bool is_dense = values.stride == (ptrdiff_t)values.size;
    if (row->deviations.dtype.size == sizeof(float)) {
        float *deviations = (float *)row->deviations.data;
        for (size_t i = begin; i < end; i++) {
            float value = 0;
            memcpy(&value, values.data + ((ptrdiff_t)i * (is_dense ? 4 : values.stride)), 4);
            deviations[i] = fabsf(value - (float)median);
        }
        return;
    }
    double *deviations = (double *)row->deviations.data;
    if (is_dense && values.kind == GS_FLOAT) {
        values = (gs_number_row){values.data, sizeof(double), GS_FLOAT, sizeof(double)};
        for (size_t i = begin; i < end; i++) {
            deviations[i] = fabs(gs_number_at(values, i) - median);
        }
        return;
    }
    for (size_t i = begin; i < end; i++) {
        deviations[i] = fabs(gs_number_at(values, i) - median);
    }
}

static bool select_deviation(void *context, const gs_selectable_row *deviations) {
    deviating_row *row = context;
    const gs_format result = gs_format_of(row->deviations.dtype);
    const double scale = row->operation->job->call->parameters[GS_MAD_SCALE].real;
    double low = 0;
    double high = 0;
    row->is_found = select_middle(deviations, row->count, row->deviations.dtype, &low, &high);
    row->mad = gs_scaled_mad(gs_middle_deviation(low, high, result), scale, result);
    return true; // After a miss, it is the row of values that has to be sorted.
}

// Selects among the row's deviations, under the row's own mask.
static gs_status select_mad(deviating_row *row, const gs_selectable_row *source) {
    const size_t length = row->values.length;
    const gs_dtype dtype = source->block->outputs->dtype;
    gs_team team;
    GS_TRY(gs_team_open(&team, gs_workers_for(length, 2 * GS_MIN_SHARE),
                        (gs_scratch_sizes){0, length * dtype.size, 0}, GS_SHARE_ROW,
                        gs_cancel_within(source->team)));
    row->deviations = (gs_matrix){team.workspace, dtype, 1, length, 0, dtype.size};
    gs_status status = GS_OK;
    if (gs_team_run(&team, length, gs_team_share(&team, length, 1), write_deviations, row)) {
        gs_row_block block = *source->block;
        block.values = row->deviations;
        gs_call_rows deviations;
        gs_rows_of_one(&deviations, &block, source->number, &team);
        status =
            gs_select_in_rows(&(gs_selection){select_deviation, NULL, row, 1, {0.5}}, &deviations);
    }
    const gs_status closed = gs_team_close(&team);
    return status ? status : closed;
}

static bool select_in_row(void *context, const gs_selectable_row *source) {
    gs_row_operation *operation = context;
    const gs_matrix output = source->block->outputs[0];
    const gs_format result = gs_format_of(output.dtype);
    deviating_row row = {operation, gs_one_row(source->block->values, source->number),
                         .count = count_sample(operation, source->census),
                         .mad = gs_missing(result)};
    double low = GS_NAN;
    double high = GS_NAN;
    if (row.count != 0 && !select_middle(source, row.count, row.values.dtype, &low, &high)) {
        return false;
    }
    row.median = gs_median_between(low, high);
    if (gs_is_finite(row.median)) {
        row.median = gs_rounded(row.median, result);
        if (gs_note_status(operation, select_mad(&row, source)) && !row.is_found) {
            return false;
        }
    }
    gs_store_result(output, source->number, 0, row.mad);
    return true;
}

// The two selections cost about as much as two quantiles do. Elements of 1 or 2 bytes are faster to
// sort, and so are byte-swapped ones, which selection would have to convert twice.
static size_t least_length_to_select(gs_dtype dtype) {
    return dtype.size >= sizeof(float) && !dtype.swapped ? gs_least_length_to_select(dtype, 2) : 0;
}

static bool try_selection(gs_row_operation *operation, const gs_call_rows *rows) {
    // The deviations are written a row at a time, which is slow for rows that lie across.
    if (operation->shortcut_length == 0 || !gs_should_select(&rows->input, 2) ||
        (rows->input.count > 1 && gs_rows_lie_across(&rows->input))) {
        return false;
    }
    const gs_selection selection = {select_in_row, gs_sort_missed_row, operation, 1, {0.5}};
    gs_note_status(operation, gs_select_in_rows(&selection, rows));
    return true;
}

gs_status gs_cpu_median_abs_deviation(const gs_job *job) {
    gs_row_operation operation = {read_block, try_selection, .reduces = true,
                                  .shortcut_length =
                                      least_length_to_select(job->call->inputs->dtype)};
    return gs_run_on_rows(job, &operation);
}
