// NumPy's arrays and dtypes as the core sees them.
#pragma once

#include "python/api.h"

#include "common/array.h"

// Holds its own shape and strides, as another thread may reshape the array during a call.
typedef struct gs_py_view {
    gs_array array;
    ptrdiff_t shape[GS_MAX_DIMS];
    ptrdiff_t strides[GS_MAX_DIMS];
} gs_py_view;

// False, with no exception set, for a dtype that has no kernel.
bool gs_py_dtype_from(PyArray_Descr *descr, gs_dtype *dtype);

// "O&" converters to a gs_dtype and to a gs_py_view. None gives a view with null data.
int gs_py_to_dtype(PyObject *object, void *dtype);
int gs_py_to_view(PyObject *object, void *view);
