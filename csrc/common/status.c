#include "common/status.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static _Thread_local char last_error[GS_MESSAGE_SIZE];

gs_status gs_fail(gs_status status, const char *format, ...) {
    char message[GS_MESSAGE_SIZE] = "";
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    memcpy(last_error, message, sizeof message);
    return status;
}

const char *gs_last_error(void) {
    return last_error;
}
