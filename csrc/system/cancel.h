// Tells all the threads of a call that its caller has asked to stop.
#pragma once

#include "gpusort.h"

#include <stdatomic.h>

// One per call. The caller sets the first field and zeroes the rest.
typedef struct gs_cancel {
    gs_interrupt interrupt;
    uint64_t next_poll;
    atomic_bool raised;
} gs_cancel;

// Whether to stop. Worker 0, the calling thread, asks the interrupt a few times a second; other
// workers see its answer. A null `cancel` never stops.
bool gs_should_stop(gs_cancel *cancel, unsigned worker);
