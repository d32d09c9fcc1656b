// Threads together with their scratch. A task runs as a team of one, so the same code serves a
// thread that has a row to itself and many threads that share a row.
#pragma once

#include "common/status.h"
#include "system/cancel.h"

#include <stddef.h>

typedef struct gs_team {
    unsigned size;
    unsigned worker; // The pool's number for the thread that leads this team.
    gs_cancel *cancel;
    // The leader's memory: two buffers meant to stay in cache, and a store of any size.
    char *keys;
    char *spare;
    char *store;
    size_t buffer_size;
    size_t store_size; // Zero if the whole team shares one store.
} gs_team;

typedef struct gs_needs {
    size_t buffer_size;
    size_t store_size;
} gs_needs;

// Every piece of memory is followed by GS_SLACK bytes.
gs_status gs_team_open(gs_team *team, unsigned size, gs_needs needs, bool share_store,
                       gs_cancel *cancel);

// Returns GS_CANCELLED if any work may have been skipped.
gs_status gs_team_close(const gs_team *team);

// Needs no closing.
gs_team gs_team_without_scratch(unsigned size, gs_cancel *cancel);

gs_team gs_team_member(const gs_team *team, unsigned member);

typedef void gs_team_task(void *context, size_t begin, size_t end, const gs_team *self);

// Covers 0 to `count` with tasks of `share` items each. False if cancelled.
bool gs_team_run(const gs_team *team, size_t count, size_t share, gs_team_task *task,
                 void *context);

// A share that balances the load, for items of `item_length` elements each.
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
