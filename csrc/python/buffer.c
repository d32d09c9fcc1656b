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
    if (!gs_py_call_end(&call, gs_buffer_acquire(device->core, (size_t)size, &self->core))) {
        Py_CLEAR(self);
    }
    return (PyObject *)self;
}

static void buffer_dealloc(gs_py_buffer *self) {
    gs_buffer_release(self->core);
    Py_DECREF(self->device);
    gs_py_free((PyObject *)self);
}

static PyType_Slot slots[] = {{Py_tp_new, buffer_new}, {Py_tp_dealloc, buffer_dealloc}, {0}};

PyType_Spec gs_py_buffer_spec = {"_gpusort.Buffer", sizeof(gs_py_buffer), 0, Py_TPFLAGS_DEFAULT,
                                 slots};
