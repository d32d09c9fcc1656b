// Fill: each thread writes one contiguous range of the target.
#include "cpu/cpu.h"

#include "common/elements.h"
#include "system/arithmetic.h"
#include "system/pool.h"

enum {
    BYTES_PER_WORKER = 1 << 20,
    ELEMENTS_PER_POLL = 1 << 20,
};

typedef struct fill_job {
    const gs_region *target;
    uint64_t bits;
    size_t share; // Elements for each task.
    gs_cancel *cancel;
} fill_job;

static void fill_share(void *context, size_t task, unsigned worker) {
    const fill_job *job = context;
    const size_t end = gs_min((task + 1) * job->share, job->target->count);
    size_t next = task * job->share;
    while (next < end) {
        const size_t poll_at = gs_min(next + ELEMENTS_PER_POLL, end);
        while (next < poll_at) {
            const gs_span span = gs_region_span(job->target, next, poll_at);
            gs_fill_span(span, job->target->dtype.size, job->bits);
            next += span.count;
        }
        if (next < end && gs_should_stop(job->cancel, worker)) {
            return;
        }
    }
}

gs_status gs_cpu_fill(const gs_region *target, const void *value, gs_cancel *cancel) {
    const size_t size = target->dtype.size;
    const unsigned workers = gs_workers_for(target->count, BYTES_PER_WORKER / size);
    fill_job job = {
        .target = target,
        .bits = gs_load_bits(value, size),
        .share = gs_ceil_div(target->count, workers),
        .cancel = cancel,
    };
    return gs_parallel_for(workers, workers, fill_share, &job, cancel) ? GS_OK : GS_CANCELLED;
}
