// The median absolute deviation of resident rows: a sort, and then a kernel that reads each row.
#include "ops/median_abs_deviation.h"

#include "common/keys.h"
#include "vulkan/ops/host_finish.h"
#include "vulkan/ops/median_abs_deviation_constants.h"

extern const gs_shader gs_median_abs_deviation_shader;

// As shaders/ops/median_abs_deviation.comp reads it.
typedef struct table {
    uint32_t report;
    uint32_t skips_nan;
    double scale;
    gs_format source;
    gs_format result;
} table;

static gs_status record(const gs_job *job, gs_runner *runner) {
    if (!gs_uses_fast_kernels(job->gpu)) {
        return gs_finish_on_host(job, runner);
    }
    const gs_call *call = job->call;
    const table contents = {
        .skips_nan = call->parameters[GS_MAD_SKIPS_NAN].integer != 0,
        .scale = call->parameters[GS_MAD_SCALE].real,
        .source = gs_format_of(call->inputs->dtype),
        .result = gs_format_of(call->outputs->dtype),
    };
    gs_buffer *uploaded = NULL;
    GS_TRY(gs_runner_upload(runner, &contents, sizeof contents, &uploaded));
    gs_mad_constants constants = {.table = uploaded->address,
                                  .result = call->outputs->buffer->address};
    GS_TRY(gs_record_sorted_rows(job, runner, false, NULL, &constants.sorted));
    const gs_dispatch dispatch =
        gs_elementwise(job->gpu, &gs_median_abs_deviation_shader, (gs_shape){128, 1},
                       constants.sorted.rows, 0, &constants, sizeof constants);
    GS_TRY(gs_runner_dispatch(runner, &dispatch));
    return gs_read_report(job, runner, uploaded);
}

gs_status gs_resident_median_abs_deviation(const gs_job *job) {
    return gs_run_resident(job, record);
}
