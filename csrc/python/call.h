// One call into the core: the interpreter lock, Ctrl-C, and statuses turned into exceptions.
#pragma once

#include "python/api.h"

typedef struct gs_py_call {
    PyThreadState *thread;  // Null while the interpreter lock is held.
    gs_interrupt interrupt; // For the core. Unset where no signal handler can run.
    bool was_interrupted;
} gs_py_call;

int gs_py_call_init(PyObject *module);

// Releases the interpreter lock unless the call is `brief`.
void gs_py_call_begin(gs_py_call *call, bool brief);

// Takes the lock back. False, with an exception set, after a failure or an interruption.
bool gs_py_call_end(gs_py_call *call, gs_status status);

// False, with the matching exception set, unless the status is GS_OK.
bool gs_py_check(gs_status status);

static inline PyObject *gs_py_none_if(bool succeeded) {
    return succeeded ? Py_NewRef(Py_None) : NULL;
}
