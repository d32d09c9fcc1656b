// One call into the core: the interpreter lock, Ctrl-C, and statuses turned into exceptions.
#include "python/binding.h"

static unsigned long main_thread;

PyObject *gs_py_set_main_thread(PyObject *Py_UNUSED(module), PyObject *args) {
    return gs_py_none_if(PyArg_ParseTuple(args, "k", &main_thread));
}

static bool run_signal_handlers(void *context) {
    gs_py_call *call = context;
    PyEval_RestoreThread(call->thread);
    call->was_interrupted = PyErr_CheckSignals() < 0;
    call->thread = PyEval_SaveThread();
    return call->was_interrupted;
}

void gs_py_call_begin(gs_py_call *call, bool brief) {
    *call = (gs_py_call){0};
    if (brief) {
        return;
    }
    // Only the main thread handles signals. Any other could be ended for taking the lock while the
    // interpreter exits, with workers still reading its stack.
    if (PyThread_get_thread_ident() == main_thread) {
        call->interrupt = (gs_interrupt){run_signal_handlers, call};
    }
    call->thread = PyEval_SaveThread();
}

static bool run_signal_handlers_with_lock(void *context) {
    gs_py_call *call = context;
    call->was_interrupted = PyErr_CheckSignals() < 0;
    return call->was_interrupted;
}

void gs_py_call_allow_interrupts(gs_py_call *call) {
    if (!call->thread) {
        call->interrupt = (gs_interrupt){run_signal_handlers_with_lock, call};
    }
}

bool gs_py_call_end(gs_py_call *call, gs_status status) {
    if (call->thread) {
        PyEval_RestoreThread(call->thread);
    }
    return !call->was_interrupted && gs_py_check(status);
}

static PyObject *exception_for(gs_status status) {
    switch (status) {
    case GS_INVALID_ARGUMENT:
        return PyExc_ValueError;
    case GS_OUT_OF_MEMORY:
        return PyExc_MemoryError;
    default:
        return gs_py.device_error;
    }
}

bool gs_py_check(gs_status status) {
    if (status != GS_OK) {
        PyErr_Format(exception_for(status), "%s", gs_last_error());
    }
    return status == GS_OK;
}
