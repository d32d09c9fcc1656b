// How a call ended, and the sentence that says why.
#pragma once

typedef enum gs_status {
    GS_OK,
    GS_INVALID_ARGUMENT,
    GS_OUT_OF_MEMORY,
    GS_DEVICE_FAILURE,
    // The device failed while results were replacing the input, so no retry is possible.
    GS_INPUT_LOST,
    GS_CANCELLED,
} gs_status;

enum {
    GS_MESSAGE_SIZE = 512
};

// Records the reason for this thread's failure and returns `status`. The arguments may include
// gs_last_error().
gs_status gs_fail(gs_status status, const char *format, ...) __attribute__((format(printf, 2, 3)));

// The reason for this thread's latest failure. GS_CANCELLED has none.
const char *gs_last_error(void);

// Passes a failure up. Only for code that holds nothing to release.
#define GS_TRY(call)                                                                               \
    do {                                                                                           \
        const gs_status tried = (call);                                                            \
        if (tried != GS_OK) {                                                                      \
            return tried;                                                                          \
        }                                                                                          \
    } while (0)
