#include "cpu/rows/team.h"

#include "cpu/kernels.h"
#include "system/arithmetic.h"
#include "system/os.h"
#include "system/pool.h"

enum {
    TASKS_PER_WORKER = 4,
    // Short enough for a prompt cancellation, long enough that threads seldom fault in the same
    // huge page of a fresh output.
    MAX_TASK_LENGTH = 1 << 20,
    MAX_KEPT_SIZE = 128 << 20,
    MAX_SMALL_SIZE = 3 << 20,
    SMALL_CACHES = 64,
};

typedef struct scratch {
    size_t size;
    _Alignas(GS_PAGES_ALIGNMENT) char data[];
} scratch;

// Scratch memory is kept between calls, because faulting in fresh pages costs as much as the sort.
// Each cache holds one allocation and is exchanged atomically, so a fork never finds a lock held.
static scratch *_Atomic caches[SMALL_CACHES + 1];

// All large allocations share cache 0. For small ones each calling thread has a cache of its own,
// so that concurrent small sorts do not compete.
static scratch *_Atomic *cache_for(size_t size) {
    static atomic_uint threads_seen;
    gs_thread_data *thread = gs_this_thread();
    if (!thread || size > MAX_SMALL_SIZE) {
        return &caches[0];
    }
    if (!thread->scratch_cache) {
        thread->scratch_cache = 1 + (atomic_fetch_add(&threads_seen, 1) % SMALL_CACHES);
    }
    return &caches[thread->scratch_cache];
}

static char *acquire(size_t size) {
    scratch *found = atomic_exchange(cache_for(size), NULL);
    if (!found || found->size < size) {
        gs_free_pages(found);
        found = size > PTRDIFF_MAX ? NULL : gs_allocate_pages(sizeof *found + size);
        if (!found) {
            return NULL;
        }
        found->size = size;
    }
    return found->data;
}

void gs_cpu_release_memory(void) {
    for (size_t i = 0; i <= SMALL_CACHES; i++) {
        gs_free_pages(atomic_exchange(&caches[i], NULL));
    }
}

static size_t padded(size_t size) {
    return gs_round_up(size + GS_SLACK, GS_PAGES_ALIGNMENT);
}

gs_status gs_team_open(gs_team *team, unsigned size, gs_scratch_sizes needs, gs_sharing sharing,
                       gs_cancel *cancel) {
    needs = (gs_scratch_sizes){padded(needs.buffer_size), padded(needs.workspace_size),
                               padded(needs.panel_size)};
    const gs_scratch_sizes pitch = {2 * needs.buffer_size,
                                    sharing == GS_SHARE_ROW ? 0 : needs.workspace_size,
                                    sharing == GS_SHARE_NOTHING ? needs.panel_size : 0};
    const size_t front =
        (size * pitch.buffer_size) + needs.panel_size + ((size - 1) * pitch.panel_size);
    size_t workspaces = 0;
    const bool overflows =
        GS_PRODUCT_OVERFLOWS(needs.workspace_size, pitch.workspace_size ? size : 1, &workspaces);
    char *memory = overflows ? NULL : acquire(front + workspaces);
    if (!memory) {
        return gs_fail(GS_OUT_OF_MEMORY, "unable to allocate %zu bytes of scratch memory",
                       front + workspaces);
    }
    *team = (gs_team){
        .size = size,
        .sharing = sharing,
        .cancel = cancel,
        .keys = memory,
        .spare = memory + needs.buffer_size,
        .panel = memory + (size * pitch.buffer_size),
        .workspace = memory + front,
        .pitch = pitch,
    };
    return GS_OK;
}

gs_status gs_team_close(const gs_team *team) {
    scratch *done = (scratch *)(team->keys - offsetof(scratch, data));
    gs_free_pages(done->size <= MAX_KEPT_SIZE ? atomic_exchange(cache_for(done->size), done)
                                              : done);
    return gs_team_was_cancelled(team) ? GS_CANCELLED : GS_OK;
}

gs_team gs_team_without_scratch(unsigned size, gs_cancel *cancel) {
    static char nothing;
    return (gs_team){size,     GS_SHARE_NOTHING, 0,        cancel, &nothing,
                     &nothing, &nothing,         &nothing, {0}};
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
    gs_team self = *job->team;
    self.size = 1;
    self.worker += member;
    self.keys += self.pitch.buffer_size * member;
    self.spare += self.pitch.buffer_size * member;
    self.workspace += self.pitch.workspace_size * member;
    self.panel += self.pitch.panel_size * member;
    const size_t begin = task * job->share;
    job->task(job->context, begin, gs_min(begin + job->share, job->count), &self);
}

bool gs_team_run(const gs_team *team, size_t count, size_t share, gs_team_task *task,
                 void *context) {
    // One task is too short to be worth a poll, which reads the clock.
    if (team->size == 1 && count <= share && count != 0) {
        task(context, 0, count, team);
        return !gs_team_was_cancelled(team);
    }
    team_job job = {team, count, share, task, context};
    if (team->size > 1) {
        return gs_parallel_for(gs_ceil_div(count, share), team->size, run_share, &job,
                               team->cancel);
    }
    // A team of one may be running on a helper thread. It must not enter the pool, which would take
    // it for the calling thread, the only one that may poll for an interrupt.
    for (size_t i = 0; i * share < count && !gs_team_should_stop(team); i++) {
        run_share(&job, i, 0);
    }
    return !gs_team_was_cancelled(team);
}

size_t gs_team_share(const gs_team *team, size_t count, size_t item_length) {
    const size_t tasks = team->size == 1 ? 1 : (size_t)team->size * TASKS_PER_WORKER;
    return gs_min(gs_ceil_div(count, tasks), gs_ceil_div(MAX_TASK_LENGTH, item_length));
}
