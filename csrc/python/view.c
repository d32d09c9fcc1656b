#include "python/view.h"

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

int gs_py_to_dtype(PyObject *object, void *dtype) {
    if (!PyArray_DescrCheck(object) || !gs_py_dtype_from((PyArray_Descr *)object, dtype)) {
        PyErr_Format(PyExc_TypeError, "gpusort has no kernel for %R", object);
        return 0;
    }
    return 1;
}

int gs_py_to_view(PyObject *object, void *view) {
    gs_py_view *self = view;
    self->array = (gs_array){.shape = self->shape, .strides = self->strides};
    if (object == Py_None) {
        return 1;
    }
    if (!PyArray_Check(object)) {
        PyErr_Format(PyExc_TypeError, "expected a NumPy array, not %R", Py_TYPE(object));
        return 0;
    }
    PyArrayObject *array = (PyArrayObject *)object;
    self->array.data = PyArray_BYTES(array);
    self->array.ndim = PyArray_NDIM(array);
    for (int axis = 0; axis < self->array.ndim; axis++) {
        self->shape[axis] = PyArray_DIM(array, axis);
        self->strides[axis] = PyArray_STRIDE(array, axis);
    }
    return gs_py_to_dtype((PyObject *)PyArray_DESCR(array), &self->array.dtype);
}
