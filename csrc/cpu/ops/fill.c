// Fill: threads write long contiguous ranges of the target.
#include "cpu/cpu.h"

#include "common/elements.h"
#include "cpu/rows/team.h"
#include "system/arithmetic.h"
#include "system/pool.h"

enum {
    BYTES_PER_WORKER = 1 << 20,
    ELEMENTS_PER_POLL = 1 << 23,
};

typedef struct filling {
    const gs_region *target;
    uint64_t bits;
} filling;

static void fill_share(void *context, size_t begin, size_t end, const gs_team *self) {
    (void)self;
    const filling *job = context;
    while (begin < end) {
        const gs_span span = gs_region_span(job->target, begin, end);
        gs_fill_span(span, job->target->dtype.size, job->bits);
        begin += span.count;
    }
}

gs_status gs_cpu_fill(const gs_region *target, const void *value, gs_cancel *cancel) {
    const size_t size = target->dtype.size;
    const gs_team team =
        gs_team_without_scratch(gs_workers_for(target->count, BYTES_PER_WORKER / size), cancel);
    const size_t tasks = gs_round_up(gs_ceil_div(target->count, ELEMENTS_PER_POLL), team.size);
    filling job = {target, gs_load_bits(value, size)};
    return gs_team_run(&team, target->count, gs_ceil_div(target->count, tasks), fill_share, &job)
               ? GS_OK
               : GS_CANCELLED;
}
