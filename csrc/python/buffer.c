// The type that owns a buffer on a Vulkan device.
#include "python/binding.h"

static PyObject *buffer_new(PyTypeObject *type, PyObject *args, PyObject *Py_UNUSED(keywords)) {
    gs_py_device *device = NULL;
    PyObject *requested = NULL;
    if (!PyArg_ParseTuple(args, "O!O!", gs_py.device, &device, &PyLong_Type, &requested)) {
        return NULL;
    }
    const Py_ssize_t size = PyLong_AsSsize_t(requested);
    if (size < 0) {
        PyErr_Clear();
        return PyErr_Format(PyExc_MemoryError, "no device can hold %S bytes", requested);
    }
    gs_py_buffer *self = (gs_py_buffer *)PyType_GenericAlloc(type, 0);
    if (!self) {
        return NULL;
    }
    self->device = (gs_py_device *)Py_NewRef((PyObject *)device);
    gs_py_call call;
    gs_py_call_begin(&call, false);
    if (!gs_py_call_end(&call,
                        gs_buffer_acquire_lendable(device->core, (size_t)size, &self->core))) {
        Py_CLEAR(self);
    }
    return (PyObject *)self;
}

static void buffer_dealloc(gs_py_buffer *self) {
    gs_buffer_release(self->core);
    Py_DECREF(self->device);
    gs_py_free((PyObject *)self);
}

static PyObject *buffer_lend_to_cuda(gs_py_buffer *self, PyObject *Py_UNUSED(args)) {
    void *address = NULL;
    gs_py_call call;
    gs_py_call_begin(&call, false);
    if (!gs_py_call_end(&call, gs_cuda_lend(self->core, &address))) {
        return NULL;
    }
    self->is_lent = true;
    return PyLong_FromVoidPtr(address);
}

static PyObject *buffer_copy_with_cuda(gs_py_buffer *self, PyObject *args) {
    PyObject *tensor = NULL;
    int is_written = 0;
    gs_array array;
    gs_py_layout layout;
    if (!PyArg_ParseTuple(args, "Op", &tensor, &is_written) ||
        !gs_py_view_tensor(tensor, &array, &layout)) {
        return NULL;
    }
    gs_py_call call;
    gs_py_call_begin(&call, false);
    const gs_status status = (is_written ? gs_cuda_write : gs_cuda_read)(self->core, &array);
    return gs_py_none_if(gs_py_call_end(&call, status));
}

static PyMethodDef methods[] = {
    {"lend_to_cuda", GS_PY_FUNCTION(buffer_lend_to_cuda), METH_NOARGS, NULL},
    {"copy_with_cuda", GS_PY_FUNCTION(buffer_copy_with_cuda), METH_VARARGS, NULL},
    {0},
};

static PyType_Slot slots[] = {
    {Py_tp_new, buffer_new}, {Py_tp_dealloc, buffer_dealloc}, {Py_tp_methods, methods}, {0}};

PyType_Spec gs_py_buffer_spec = {"_gpusort.Buffer", sizeof(gs_py_buffer), 0, Py_TPFLAGS_DEFAULT,
                                 slots};
