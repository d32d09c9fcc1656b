// A sort that keeps the start of each row and carries the mask, which sort/top_k.c then applies.
#include "ops/masked_top_k.h"

#include "cpu/cpu.h"
#include "cpu/sort/methods.h"

gs_status gs_cpu_masked_top_k(const gs_job *job) {
    const gs_call *call = job->call;
    const gs_request request = {
        .input = call->inputs[GS_ROW_VALUES],
        .axis = call->axis,
        .order.descending = call->parameters[GS_TOP_K_DESCENDING].integer != 0,
        .indices = call->outputs[GS_TOP_K_INDICES],
        .carried = &(gs_carried){call->inputs[GS_ROW_MASK], call->outputs[GS_TOP_K_MASK]},
        .carried_count = 1,
    };
    gs_rows rows;
    gs_rows_from_request(&rows, &request, job->cancel);
    if (!gs_top_k_is_wanted(&rows)) {
        return GS_OK;
    }
    gs_report(job, 1);
    return gs_cpu_sort(&rows);
}
