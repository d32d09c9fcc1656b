// The median absolute deviation of host arrays, read from sorted rows.
#include "ops/median_abs_deviation.h"

#include "cpu/ops/row_operation.h"
#include "cpu/rows/numbers.h"
#include "ops/deviations.h"

GS_SPECIALIZED void read_rows_of_size(gs_row_operation *operation, const gs_sorted_block *block,
                                      size_t begin, size_t end, size_t size) {
    const gs_parameter *parameters = operation->job->call->parameters;
    const bool skips_nan = parameters[GS_MAD_SKIPS_NAN].integer;
    const double scale = parameters[GS_MAD_SCALE].real;
    const gs_matrix output = block->given.outputs[0];
    const gs_format source = gs_format_of(block->values.dtype);
    const gs_format result = gs_format_of(output.dtype);
    for (size_t row = begin; row < end; row++) {
        const gs_row_census census = gs_census_of_row(block, row, source, size);
        size_t count = census.length - census.masked - census.nans;
        if (census.nans != 0) {
            gs_raise_report(operation);
            count = skips_nan ? count : 0;
        }
        const gs_number_row sorted =
            gs_numbers_in(gs_row_in_block(block, block->values, row), size);
        gs_store_result(output, row, 0, gs_scaled_mad(sorted, count, scale, result));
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

gs_status gs_cpu_median_abs_deviation(const gs_job *job) {
    return gs_run_on_rows(job, &(gs_row_operation){read_block, .reduces = true});
}
