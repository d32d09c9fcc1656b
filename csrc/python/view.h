// Python's arrays and dtypes as the core sees them.
#pragma once

#include "python/api.h"

// A copy of an array's shape and strides, as another thread may reshape it during a call.
typedef struct gs_py_layout {
    ptrdiff_t shape[GS_MAX_DIMS];
    ptrdiff_t strides[GS_MAX_DIMS];
} gs_py_layout;

// False, with no exception set, for a dtype that has no kernel.
bool gs_py_dtype_from(PyArray_Descr *descr, gs_dtype *dtype);

// Describes an operand of _gpusort.pyi, or None, in `array`, which then points into `layout`.
// False with an exception set.
bool gs_py_view(PyObject *operand, bool is_written, gs_array *array, gs_py_layout *layout);
