// Python's arrays and dtypes as the core sees them.
#include "python/binding.h"

// ml_dtypes registers it with NumPy, under whichever number is free.
static bool is_bfloat16(PyArray_Descr *descr) {
    if (!PyTypeNum_ISUSERDEF(descr->type_num) || PyDataType_ELSIZE(descr) != 2) {
        return false;
    }
    PyObject *name = PyType_GetName(descr->typeobj);
    if (!name) {
        PyErr_Clear();
        return false;
    }
    const bool matches = PyUnicode_CompareWithASCIIString(name, "bfloat16") == 0;
    Py_DECREF(name);
    return matches;
}

bool gs_py_dtype_from(PyArray_Descr *descr, gs_dtype *dtype) {
    const int type = descr->type_num;
    if (PyTypeNum_ISBOOL(type) || PyTypeNum_ISUNSIGNED(type)) {
        dtype->kind = GS_UNSIGNED;
    } else if (PyTypeNum_ISSIGNED(type)) {
        dtype->kind = GS_SIGNED;
    } else if (PyTypeNum_ISFLOAT(type) && type != NPY_LONGDOUBLE) {
        dtype->kind = GS_FLOAT;
    } else if (PyTypeNum_ISDATETIME(type)) {
        dtype->kind = GS_TIME;
    } else if (is_bfloat16(descr)) {
        dtype->kind = GS_BFLOAT;
    } else {
        return false;
    }
    dtype->size = (uint8_t)PyDataType_ELSIZE(descr);
    dtype->swapped = !PyArray_ISNBO(descr->byteorder);
    return true;
}

static bool wait_for_borrowers(const gs_py_buffer *buffer) {
    gs_py_call call;
    gs_py_call_begin(&call, !buffer->is_lent);
    return gs_py_call_end(&call, gs_cuda_wait(buffer->core));
}

static PyObject *view_resident(PyObject *operand, gs_array *array, gs_py_layout *layout) {
    PyObject *buffer = PyTuple_GetItem(operand, 0);
    PyObject *shape = buffer ? PyTuple_GetItem(operand, 1) : NULL;
    if (!shape || !Py_IS_TYPE(buffer, (PyTypeObject *)gs_py.buffer)) {
        return PyErr_Format(PyExc_TypeError, "expected an operand, not %R", operand);
    }
    if (!wait_for_borrowers((gs_py_buffer *)buffer)) {
        return NULL;
    }
    array->buffer = ((gs_py_buffer *)buffer)->core;
    array->ndim = (int)Py_MIN(PyTuple_Size(shape), GS_MAX_DIMS);
    for (int axis = 0; axis < array->ndim; axis++) {
        layout->shape[axis] = PyLong_AsSsize_t(PyTuple_GetItem(shape, axis));
    }
    return PyErr_Occurred() ? NULL : PyTuple_GetItem(operand, 2);
}

static PyObject *view_host(PyArrayObject *operand, bool is_written, gs_array *array,
                           gs_py_layout *layout) {
    if (is_written && PyArray_FailUnlessWriteable(operand, "assignment destination") < 0) {
        return NULL;
    }
    array->data = PyArray_BYTES(operand);
    array->ndim = PyArray_NDIM(operand);
    for (int axis = 0; axis < array->ndim; axis++) {
        layout->shape[axis] = PyArray_DIM(operand, axis);
        layout->strides[axis] = PyArray_STRIDE(operand, axis);
    }
    return (PyObject *)PyArray_DESCR(operand);
}

bool gs_py_view(PyObject *operand, bool is_written, gs_array *array, gs_py_layout *layout) {
    if (!operand || operand == Py_None) {
        return true;
    }
    *array = (gs_array){.shape = layout->shape, .strides = layout->strides};
    PyObject *descr = PyArray_Check(operand)
                          ? view_host((PyArrayObject *)operand, is_written, array, layout)
                          : view_resident(operand, array, layout);
    if (descr && !gs_py_dtype_from((PyArray_Descr *)descr, &array->dtype)) {
        PyErr_Format(PyExc_TypeError, "gpusort has no kernel for %R", descr);
        return false;
    }
    return descr != NULL;
}
