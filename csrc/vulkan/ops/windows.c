// Order statistics of sliding windows. vulkan/windows/ has the methods; this file decides between
// the device and the CPU, which takes masks and the few windows that are beyond a device.
#include "vulkan/backend.h"
#include "vulkan/windows/picks.h"
#include "vulkan/windows/streaming.h"

// The kernels cannot tell a NaN that spoils its window from a cell that is cut off.
static bool suits_kernels(const gs_window_problem *problem) {
    const gs_windows *windows = problem->windows;
    const bool may_spoil = !windows->skips_nan && gs_has_missing_values(problem->source_dtype);
    return !windows->mask.data && !(may_spoil && gs_has_cut_off_border(&problem->axes));
}

gs_status gs_streamed_windows(const gs_job *job) {
    const gs_call *call = job->call;
    gs_windows windows;
    gs_window_problem problem;
    gs_read_windows(&windows, call);
    gs_describe_windows(&problem, &windows, call->inputs, call->outputs);
    gs_window_run run = {job->gpu, job->cancel, .is_beyond_device = !suits_kernels(&problem)};
    if (!run.is_beyond_device) {
        GS_TRY(gs_stream_windows(&run, &problem, call->inputs->data, call->outputs->data));
    }
    return run.is_beyond_device
               ? gs_cpu_windows(&(gs_job){call, job->operation, .cancel = job->cancel})
               : GS_OK;
}

// Describes a host array like a resident one. The caller frees its `data`.
static gs_status allocate_like(gs_array *host, ptrdiff_t strides[GS_MAX_DIMS],
                               const gs_array *resident) {
    *host = *resident;
    host->buffer = NULL;
    host->strides = strides;
    host->data = malloc(gs_dense_strides(resident, strides));
    return host->data ? GS_OK : gs_out_of_host_memory("copy an array whose windows the CPU serves");
}

static gs_status serve_through_host(const gs_job *job) {
    const gs_call *call = job->call;
    gs_call on_host = *call;
    ptrdiff_t strides[2][GS_MAX_DIMS];
    gs_status status = allocate_like(on_host.inputs, strides[0], call->inputs);
    status = status ? status : allocate_like(on_host.outputs, strides[1], call->outputs);
    status = status ? status : gs_vulkan_copy(job->gpu, call->inputs, on_host.inputs, job->cancel);
    status = status ? status
                    : gs_streamed_windows(
                          &(gs_job){&on_host, job->operation, job->gpu, .cancel = job->cancel});
    status =
        status ? status : gs_vulkan_copy(job->gpu, on_host.outputs, call->outputs, job->cancel);
    free(on_host.inputs->data);
    free(on_host.outputs->data);
    return status;
}

gs_status gs_resident_windows(const gs_job *job) {
    const gs_call *call = job->call;
    gs_windows windows;
    gs_window_problem problem;
    gs_read_windows(&windows, call);
    gs_describe_windows(&problem, &windows, call->inputs, call->outputs);
    gs_window_run run = {job->gpu, job->cancel, call->profile,
                         !suits_kernels(&problem) ||
                             gs_size_of(call->inputs) > GS_MOST_WINDOW_ELEMENTS};
    GS_TRY(gs_run_resident_windows(&run, &problem, call->inputs->buffer, call->outputs->buffer));
    return run.is_beyond_device ? serve_through_host(job) : GS_OK;
}
