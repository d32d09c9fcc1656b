// Python's arrays and dtypes as the core sees them.
#include "python/binding.h"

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
    } else {
        return false;
    }
    dtype->size = (uint8_t)PyDataType_ELSIZE(descr);
    dtype->swapped = !PyArray_ISNBO(descr->byteorder);
    return true;
}

static PyObject *view_resident(PyObject *operand, gs_array *array, gs_py_layout *layout) {
    PyObject *buffer = PyTuple_GetItem(operand, 0);
    PyObject *shape = buffer ? PyTuple_GetItem(operand, 1) : NULL;
    if (!shape || !Py_IS_TYPE(buffer, (PyTypeObject *)gs_py.buffer)) {
        return PyErr_Format(PyExc_TypeError, "expected an operand, not %R", operand);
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
