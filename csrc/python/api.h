// The parts of Python's and NumPy's C APIs that the extension may use. Include this first.
#pragma once

#define PY_SSIZE_T_CLEAN
#define Py_LIMITED_API 0x030B0000
#include <Python.h>

#define NPY_NO_DEPRECATED_API NPY_2_0_API_VERSION
#define NPY_TARGET_VERSION NPY_2_0_API_VERSION
#define PY_ARRAY_UNIQUE_SYMBOL gs_py_numpy_api
#ifndef GS_PY_OWNS_NUMPY_API
#define NO_IMPORT_ARRAY
#endif
#include <numpy/arrayobject.h>

#include "gpusort.h"

#include <stdlib.h>
#include <string.h>

// Python's tables hold functions of every signature under one type.
#define GS_PY_FUNCTION(function) ((PyCFunction)(void (*)(void))(function))

// Takes over `item`, which is null after a failure. The list is then cleared.
static inline void gs_py_append(PyObject **list, PyObject *item) {
    if (!item || PyList_Append(*list, item) < 0) {
        Py_CLEAR(*list);
    }
    Py_XDECREF(item);
}
