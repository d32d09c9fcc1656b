// Runs a request whose outputs exist. _gpusort.pyi describes the module's functions for that.
#pragma once

#include "python/device.h"

// Work of these sizes ends sooner than another thread could make use of the interpreter lock.
enum {
    GS_PY_BRIEF_SORT_ELEMENTS = 1 << 13,
    GS_PY_BRIEF_FILL_BYTES = 1 << 18,
};

// A request's arrays. Those that are absent are None.
typedef struct gs_py_operands {
    PyObject *input; // Null if the request has its own.
    PyObject *values;
    PyObject *indices;
    PyObject *carried;   // A tuple, or null.
    PyObject *reordered; // A tuple with an output for each of those.
} gs_py_operands;

int gs_py_request_init(PyObject *module);

// Completes `request` with the operands, and runs it. False with an exception set.
bool gs_py_execute(gs_py_device *device, gs_request *request, const gs_py_operands *operands);
