// A copy of a call's offsets, which no other thread can change.
#include "python/binding.h"

PyObject *gs_py_copy_offsets(PyObject *Py_UNUSED(module), PyObject *args) {
    PyObject *given = NULL;
    Py_ssize_t k = -1;
    gs_array offsets = {0};
    gs_py_layout layout;
    if (!PyArg_ParseTuple(args, "O!|n", &PyArray_Type, &given, &k) ||
        !gs_py_view(given, false, &offsets, &layout)) {
        return NULL;
    }
    if (offsets.ndim != 1 || layout.shape[0] == 0) {
        return PyErr_Format(PyExc_ValueError, "offsets must be 1-D, and start at 0");
    }
    const npy_intp count = layout.shape[0];
    PyObject *copy = PyArray_SimpleNew(1, &count, NPY_INTP);
    PyObject *kept = copy && k >= 0 ? PyArray_SimpleNew(1, &count, NPY_INTP) : Py_NewRef(Py_None);
    if (!copy || !kept) {
        Py_XDECREF(copy);
        Py_XDECREF(kept);
        return NULL;
    }
    gs_py_call call;
    gs_py_call_begin(&call, count <= GS_PY_BRIEF_SORT_ELEMENTS);
    const bool rises = gs_copy_offsets(&offsets, PyArray_DATA((PyArrayObject *)copy), (size_t)k,
                                       k >= 0 ? PyArray_DATA((PyArrayObject *)kept) : NULL);
    gs_py_call_end(&call, GS_OK);
    return Py_BuildValue("NNN", copy, kept, PyBool_FromLong(rises));
}
