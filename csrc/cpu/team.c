#include "cpu/team.h"

#include "cpu/kernels.h"
#include "cpu/scratch.h"
#include "system/arithmetic.h"
#include "system/pool.h"

enum {
    TASKS_PER_WORKER = 4,
    // Short enough for a prompt cancellation, long enough that threads seldom fault in the same
    // huge page of a fresh output.
    MAX_TASK_LENGTH = 1 << 20,
};

static size_t padded(size_t size) {
    return gs_round_up(size + GS_SLACK, GS_PAGES_ALIGNMENT);
}

gs_status gs_team_open(gs_team *team, unsigned size, gs_needs needs, bool share_store,
                       gs_cancel *cancel) {
    const size_t buffer_size = padded(needs.buffer_size);
    const size_t buffers_size = 2 * buffer_size * size;
    const size_t store_size = padded(needs.store_size);
    size_t stores_size = 0;
    const bool overflows = GS_PRODUCT_OVERFLOWS(store_size, share_store ? 1 : size, &stores_size);
    char *scratch = overflows ? NULL : gs_scratch_acquire(buffers_size + stores_size);
    if (!scratch) {
        return gs_fail(GS_OUT_OF_MEMORY, "unable to allocate %zu bytes of scratch memory",
                       buffers_size + stores_size);
    }
    *team = (gs_team){
        .size = size,
        .cancel = cancel,
        .keys = scratch,
        .spare = scratch + buffer_size,
        .store = scratch + buffers_size,
        .buffer_size = buffer_size,
        .store_size = share_store ? 0 : store_size,
    };
    return GS_OK;
}

gs_status gs_team_close(const gs_team *team) {
    gs_scratch_release(team->keys);
    return gs_team_was_cancelled(team) ? GS_CANCELLED : GS_OK;
}

gs_team gs_team_without_scratch(unsigned size, gs_cancel *cancel) {
    static char nothing;
    return (gs_team){
        .size = size, .cancel = cancel, .keys = &nothing, .spare = &nothing, .store = &nothing};
}

gs_team gs_team_member(const gs_team *team, unsigned member) {
    gs_team self = *team;
    self.size = 1;
    self.worker += member;
    self.keys += 2 * team->buffer_size * member;
    self.spare += 2 * team->buffer_size * member;
    self.store += team->store_size * member;
    return self;
}

typedef struct team_job {
    const gs_team *team;
    size_t count;
    size_t share;
    gs_team_task *task;
    void *context;
} team_job;

static void run_share(void *context, size_t task, unsigned member) {
    const team_job *job = context;
    const gs_team self = gs_team_member(job->team, member);
    const size_t begin = task * job->share;
    job->task(job->context, begin, gs_min(begin + job->share, job->count), &self);
}

bool gs_team_run(const gs_team *team, size_t count, size_t share, gs_team_task *task,
                 void *context) {
    team_job job = {team, count, share, task, context};
    if (team->size > 1) {
        return gs_parallel_for(gs_ceil_div(count, share), team->size, run_share, &job,
                               team->cancel);
    }
    // The pool would mistake a helper for the calling thread, which alone may poll.
    for (size_t i = 0; i * share < count && !gs_team_should_stop(team); i++) {
        run_share(&job, i, 0);
    }
    return !gs_team_was_cancelled(team);
}

size_t gs_team_share(const gs_team *team, size_t count, size_t item_length) {
    const size_t tasks = team->size == 1 ? 1 : (size_t)team->size * TASKS_PER_WORKER;
    return gs_min(gs_ceil_div(count, tasks), gs_ceil_div(MAX_TASK_LENGTH, item_length));
}
