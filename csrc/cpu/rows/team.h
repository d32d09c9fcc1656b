// Threads together with their scratch. A task runs as a team of one, so the same code serves a
// thread that has a row to itself and many threads that share a row.
#pragma once

#include "common/status.h"
#include "system/cancel.h"

#include <stddef.h>
#include <stdint.h>

typedef enum gs_sharing {
    GS_SHARE_NOTHING,
    GS_SHARE_BLOCK, // One panel, whose rows are dealt out.
    GS_SHARE_ROW,   // One panel and one workspace.
} gs_sharing;

// In bytes. Each thread has two buffers, and a workspace and a panel unless those are shared.
typedef struct gs_scratch_sizes {
    size_t buffer_size;
    size_t workspace_size;
    size_t panel_size;
} gs_scratch_sizes;

typedef struct gs_team {
    unsigned size;
    gs_sharing sharing;
    unsigned worker; // The pool's number for the thread that leads this team.
    gs_cancel *cancel;
    // The leading thread's memory. `keys` and `spare` are its two buffers, which are meant to stay
    // in cache. The workspace is for whatever grows with the row, and the panel is sort/panel.c's.
    char *keys;
    char *spare;
    char *workspace;
    char *panel;
    gs_scratch_sizes pitch; // From one member's memory to the next one's. Zero for what is shared.
} gs_team;

// Every piece of memory is followed by GS_SLACK bytes.
gs_status gs_team_open(gs_team *team, unsigned size, gs_scratch_sizes needs, gs_sharing sharing,
                       gs_cancel *cancel);

// Returns GS_CANCELLED if any work may have been skipped.
gs_status gs_team_close(const gs_team *team);

// A team for tasks that use no scratch memory. It needs no closing.
gs_team gs_team_without_scratch(unsigned size, gs_cancel *cancel);

typedef void gs_team_task(void *context, size_t begin, size_t end, const gs_team *self);

// Covers 0 to `count` with tasks of `share` items each. False if cancelled.
bool gs_team_run(const gs_team *team, size_t count, size_t share, gs_team_task *task,
                 void *context);

// The number of items that a task should have to balance the load, if an item has `item_length`
// elements.
size_t gs_team_share(const gs_team *team, size_t count, size_t item_length);

static inline bool gs_team_should_stop(const gs_team *team) {
    return team->cancel && gs_should_stop(team->cancel, team->worker);
}

// Like gs_team_should_stop, but does not poll.
static inline bool gs_team_was_cancelled(const gs_team *team) {
    return team->cancel && atomic_load(&team->cancel->raised);
}

static inline gs_team gs_uncancellable(const gs_team *team) {
    gs_team same = *team;
    same.cancel = NULL;
    return same;
}

// For tasks that look for a least value together.
static inline void gs_lower_to(_Atomic int64_t *least, int64_t value) {
    int64_t seen = atomic_load(least);
    while (value < seen && !atomic_compare_exchange_weak(least, &seen, value)) {
    }
}
