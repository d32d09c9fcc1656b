// searchsorted for host arrays.
#include "cpu/search/search_rows.h"

gs_status gs_cpu_searchsorted(const gs_job *job) {
    const gs_call *call = job->call;
    gs_search_request request = {
        .answers = call->outputs[0],
        .axis = call->axis,
        .kind = call->parameters[GS_SEARCH_RIGHT].integer ? GS_FIND_RIGHT : GS_FIND_LEFT,
        .counts_from_end = call->parameters[GS_SEARCH_FROM_END].integer,
    };
    memcpy(request.inputs, call->inputs, sizeof request.inputs);
    return gs_search_rows(&request, job->cancel);
}
