// The list of Vulkan devices, and the type of an opened one. _gpusort.pyi describes both.
#pragma once

#include "python/call.h"

typedef struct gs_py_device {
    PyObject base;
    gs_device *core;
    PyObject *save_cache;     // Called with the pipeline cache's bytes when it has grown.
    uint64_t saved_pipelines; // How many pipelines had been built by then.
} gs_py_device;

int gs_py_device_init(PyObject *module);

// An "O&" converter to a borrowed gs_py_device pointer. None, meaning the CPU, gives null.
int gs_py_to_device(PyObject *object, void *device);

// As gs_py_call_end, for a call that may have built pipelines. `device` may be null.
bool gs_py_device_call_end(gs_py_device *device, gs_py_call *call, gs_status status);

// Frees an instance of one of the extension's types.
static inline void gs_py_free(PyObject *self) {
    PyTypeObject *type = Py_TYPE(self);
    PyObject_Free(self);
    Py_DECREF(type);
}
