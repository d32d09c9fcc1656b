#include "python/buffer.h"

#include "python/device.h"

typedef struct gs_py_buffer {
    PyObject base;
    gs_py_device *device; // Kept open for as long as the buffer lives.
    gs_buffer *core;
} gs_py_buffer;

PyObject *gs_py_buffer_type;

gs_buffer *gs_py_buffer_of(PyObject *object) {
    return ((gs_py_buffer *)object)->core;
}

static PyObject *buffer_new(PyTypeObject *type, PyObject *args, PyObject *Py_UNUSED(keywords)) {
    gs_py_device *device = NULL;
    PyObject *requested = NULL;
    if (!PyArg_ParseTuple(args, "O&O!", gs_py_to_device, &device, &PyLong_Type, &requested)) {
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
    gs_buffer *core = NULL;
    gs_py_call call;
    gs_py_call_begin(&call, false);
    if (!gs_py_call_end(&call, gs_buffer_acquire(device->core, (size_t)size, &core))) {
        Py_DECREF(self);
        return NULL;
    }
    self->core = core;
    return (PyObject *)self;
}

static void buffer_dealloc(gs_py_buffer *self) {
    gs_buffer_release(self->core);
    Py_DECREF(self->device);
    gs_py_free((PyObject *)self);
}

int gs_py_buffer_init(PyObject *module) {
    static PyType_Slot slots[] = {
        {Py_tp_new, buffer_new},
        {Py_tp_dealloc, buffer_dealloc},
        {0},
    };
    static PyType_Spec spec = {
        .name = "_gpusort.Buffer",
        .basicsize = sizeof(gs_py_buffer),
        .flags = Py_TPFLAGS_DEFAULT,
        .slots = slots,
    };
    gs_py_buffer_type = PyType_FromSpec(&spec);
    return PyModule_AddObjectRef(module, "Buffer", gs_py_buffer_type);
}
