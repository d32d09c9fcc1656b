#include "common/status.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

gs_status gs_fail(gs_status status, const char *format, ...) {
    char message[GS_MESSAGE_SIZE] = "";
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    gs_thread_data *thread = gs_this_thread();
    if (thread) {
        memcpy(thread->last_error, message, sizeof message);
    }
    return status;
}

const char *gs_last_error(void) {
    const gs_thread_data *thread = gs_this_thread();
    return thread && thread->last_error[0] ? thread->last_error : "the host is out of memory";
}
