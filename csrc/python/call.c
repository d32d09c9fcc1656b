#include "python/call.h"

#include <pthread.h>

static PyObject *device_error;
static PyObject *input_lost_error;
static unsigned long main_thread;

static void become_main_thread(void) {
    main_thread = PyThread_get_thread_ident();
}

static int find_main_thread(void) {
    PyObject *threading = PyImport_ImportModule("threading");
    PyObject *thread = threading ? PyObject_CallMethod(threading, "main_thread", NULL) : NULL;
    PyObject *ident = thread ? PyObject_GetAttrString(thread, "ident") : NULL;
    if (ident) {
        main_thread = PyLong_AsUnsignedLong(ident);
    }
    Py_XDECREF(ident);
    Py_XDECREF(thread);
    Py_XDECREF(threading);
    return PyErr_Occurred() ? -1 : 0;
}

int gs_py_call_init(PyObject *module) {
    if (pthread_atfork(NULL, NULL, become_main_thread) != 0) {
        PyErr_NoMemory();
        return -1;
    }
    device_error = PyErr_NewExceptionWithDoc("gpusort.DeviceError",
                                             "A device is missing, unusable or has failed.",
                                             PyExc_RuntimeError, NULL);
    if (PyModule_AddObjectRef(module, "DeviceError", device_error) < 0) {
        return -1;
    }
    input_lost_error = PyErr_NewException("_gpusort.InputLostError", device_error, NULL);
    if (PyModule_AddObjectRef(module, "InputLostError", input_lost_error) < 0) {
        return -1;
    }
    return find_main_thread();
}

static bool run_signal_handlers(void *context) {
    gs_py_call *call = context;
    PyEval_RestoreThread(call->thread);
    const bool raised = PyErr_CheckSignals() < 0;
    call->thread = PyEval_SaveThread();
    return raised;
}

void gs_py_call_begin(gs_py_call *call, bool brief) {
    *call = (gs_py_call){.on_signal = {.cancelled = run_signal_handlers, .context = call}};
    if (brief) {
        return;
    }
    // Only the main thread handles signals. Any other could be ended for taking the lock while the
    // interpreter exits, with workers still reading its stack.
    if (PyThread_get_thread_ident() == main_thread) {
        call->cancel = &call->on_signal;
    }
    call->thread = PyEval_SaveThread();
}

bool gs_py_call_end(gs_py_call *call, gs_status status) {
    if (call->thread) {
        PyEval_RestoreThread(call->thread);
    }
    return !atomic_load(&call->on_signal.raised) && gs_py_check(status);
}

static PyObject *exception_for(gs_status status) {
    switch (status) {
    case GS_INVALID_ARGUMENT:
        return PyExc_ValueError;
    case GS_OUT_OF_MEMORY:
        return PyExc_MemoryError;
    case GS_INPUT_LOST:
        return input_lost_error;
    default:
        return device_error;
    }
}

bool gs_py_check(gs_status status) {
    if (status != GS_OK) {
        PyErr_Format(exception_for(status), "%s", gs_last_error());
    }
    return status == GS_OK;
}
