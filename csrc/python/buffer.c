#include "python/buffer.h"

#include "python/device.h"
#include "python/view.h"

typedef struct gs_py_buffer {
    PyObject base;
    gs_py_device *device; // Kept open for as long as the buffer lives.
    gs_buffer *core;
    size_t size;
} gs_py_buffer;

static PyObject *buffer_type;

// An "O&" converter to the core's buffer. None gives null.
static int to_buffer(PyObject *object, void *buffer) {
    if (object != Py_None && (PyObject *)Py_TYPE(object) != buffer_type) {
        PyErr_Format(PyExc_TypeError, "expected a Buffer, not %R", Py_TYPE(object));
        return 0;
    }
    *(gs_buffer **)buffer = object == Py_None ? NULL : ((gs_py_buffer *)object)->core;
    return 1;
}

static bool block_from(PyObject *shape, int axis, gs_block *block) {
    *block = (gs_block){.outer = 1, .length = 1, .inner = 1};
    const Py_ssize_t ndim = PyTuple_Size(shape);
    for (Py_ssize_t i = 0; i < ndim; i++) {
        const size_t extent = PyLong_AsSize_t(PyTuple_GetItem(shape, i));
        if (i < axis) {
            block->outer *= extent;
        } else if (i == axis) {
            block->length = extent;
        } else {
            block->inner *= extent;
        }
    }
    return !PyErr_Occurred();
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
    self->size = (size_t)size;
    gs_buffer *core = NULL;
    gs_py_call call;
    gs_py_call_begin(&call, false);
    if (!gs_py_call_end(&call, gs_buffer_acquire(device->core, self->size, &core))) {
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

typedef gs_status transfer_function(gs_buffer *buffer, const gs_region *region, gs_cancel *cancel);

static PyObject *transfer(gs_py_buffer *self, PyObject *array, transfer_function *function) {
    gs_py_view view;
    if (!gs_py_to_view(array, &view)) {
        return NULL;
    }
    gs_region region;
    gs_region_in_c_order(&region, &view.array);
    if (region.count * region.dtype.size != self->size) {
        return PyErr_Format(PyExc_ValueError, "expected an array of %zu bytes", self->size);
    }
    gs_py_call call;
    gs_py_call_begin(&call, false);
    const gs_status status = self->size ? function(self->core, &region, call.cancel) : GS_OK;
    return gs_py_none_if(gs_py_device_call_end(self->device, &call, status));
}

static PyObject *buffer_upload(gs_py_buffer *self, PyObject *source) {
    return transfer(self, source, gs_buffer_upload);
}

static PyObject *buffer_download(gs_py_buffer *self, PyObject *target) {
    return transfer(self, target, gs_buffer_download);
}

static PyObject *buffer_fill(gs_py_buffer *self, PyObject *element) {
    gs_py_view view;
    if (!gs_py_to_view(element, &view)) {
        return NULL;
    }
    gs_py_call call;
    gs_py_call_begin(&call, false);
    const gs_status status =
        self->size ? gs_buffer_fill(self->core, view.array.data, view.array.dtype.size) : GS_OK;
    return gs_py_none_if(gs_py_device_call_end(self->device, &call, status));
}

static PyObject *list_steps(const gs_profile *profile) {
    PyObject *list = PyList_New((Py_ssize_t)profile->count);
    for (size_t i = 0; list && i < profile->count; i++) {
        const gs_profile_step *it = &profile->steps[i];
        PyObject *step = Py_BuildValue("sIIIKd", it->kernel, it->threads, it->items, it->ways,
                                       (unsigned long long)it->bytes, it->seconds);
        if (!step || PyList_SetItem(list, (Py_ssize_t)i, step) < 0) {
            Py_CLEAR(list);
        }
    }
    return list;
}

static PyObject *buffer_sort(gs_py_buffer *self, PyObject *args) {
    gs_resident_sort sort = {.input = self->core};
    PyObject *shape = NULL;
    int axis = 0;
    Py_ssize_t keep = 0;
    Py_ssize_t index_size = 0;
    int descending = 0;
    int stable = 0;
    int profiled = 0;
    int is_dry_run = 0;
    if (!PyArg_ParseTuple(args, "O&OinO&O&npppp", gs_py_to_dtype, &sort.dtype, &shape, &axis, &keep,
                          to_buffer, &sort.values, to_buffer, &sort.indices, &index_size,
                          &descending, &stable, &profiled, &is_dry_run) ||
        !block_from(shape, axis, &sort.block)) {
        return NULL;
    }
    gs_profile profile;
    profile.is_dry_run = is_dry_run;
    profile.count = 0;
    sort.keep = (size_t)keep;
    sort.index_size = (size_t)index_size;
    sort.order = (gs_order){.descending = descending, .stable = stable || sort.indices};
    sort.profile = profiled ? &profile : NULL;

    gs_py_call call;
    gs_py_call_begin(&call, false);
    sort.cancel = call.cancel;
    const gs_status status = self->size && keep ? gs_buffer_sort(&sort) : GS_OK;
    return gs_py_device_call_end(self->device, &call, status) ? list_steps(&profile) : NULL;
}

static PyObject *buffer_gather(gs_py_buffer *self, PyObject *args) {
    gs_buffer *source = NULL;
    gs_buffer *indices = NULL;
    PyObject *shape = NULL;
    int axis = 0;
    Py_ssize_t element_size = 0;
    gs_block block;
    if (!PyArg_ParseTuple(args, "O&O&Oin", to_buffer, &source, to_buffer, &indices, &shape, &axis,
                          &element_size) ||
        !block_from(shape, axis, &block)) {
        return NULL;
    }
    gs_py_call call;
    gs_py_call_begin(&call, false);
    const gs_status status =
        self->size ? gs_buffer_gather(self->core, source, indices, block, (size_t)element_size)
                   : GS_OK;
    return gs_py_none_if(gs_py_device_call_end(self->device, &call, status));
}

int gs_py_buffer_init(PyObject *module) {
    static PyMethodDef methods[] = {
        {"upload", GS_PY_FUNCTION(buffer_upload), METH_O, NULL},
        {"download", GS_PY_FUNCTION(buffer_download), METH_O, NULL},
        {"fill", GS_PY_FUNCTION(buffer_fill), METH_O, NULL},
        {"sort", GS_PY_FUNCTION(buffer_sort), METH_VARARGS, NULL},
        {"gather", GS_PY_FUNCTION(buffer_gather), METH_VARARGS, NULL},
        {0},
    };
    static PyType_Slot slots[] = {
        {Py_tp_new, buffer_new},
        {Py_tp_dealloc, buffer_dealloc},
        {Py_tp_methods, methods},
        {0},
    };
    static PyType_Spec spec = {
        .name = "_gpusort.Buffer",
        .basicsize = sizeof(gs_py_buffer),
        .flags = Py_TPFLAGS_DEFAULT,
        .slots = slots,
    };
    buffer_type = PyType_FromSpec(&spec);
    return PyModule_AddObjectRef(module, "Buffer", buffer_type);
}
