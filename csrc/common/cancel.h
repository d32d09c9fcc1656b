// Lets the caller stop a long call.
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

// One per call. The caller sets the first two fields and zeroes the rest.
typedef struct gs_cancel {
    // Runs on the calling thread with no lock held, so it may call back into the library.
    bool (*cancelled)(void *context);
    void *context;
    uint64_t next_poll;
    atomic_bool raised;
} gs_cancel;

// Whether to stop. Worker 0, the calling thread, asks the callback a few times a second; other
// workers see its answer. A null `cancel` never stops.
bool gs_should_stop(gs_cancel *cancel, unsigned worker);
