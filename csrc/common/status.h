// How the core reports a failure.
#pragma once

#include "gpusort.h"
#include "system/compiler.h"
#include "system/os.h"

// Records the reason for this thread's failure and returns `status`. The arguments may include
// gs_last_error().
gs_status gs_fail(gs_status status, const char *format, ...) GS_LIKE_PRINTF(2, 3);

// Passes a failure up. Only for code that holds nothing to release.
#define GS_TRY(call)                                                                               \
    do {                                                                                           \
        const gs_status tried = (call);                                                            \
        if (tried != GS_OK) {                                                                      \
            return tried;                                                                          \
        }                                                                                          \
    } while (0)
