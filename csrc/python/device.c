// The list of Vulkan devices, and the type of an opened one.
#include "python/binding.h"

static PyObject *describe(const gs_device_info *info) {
    // clang-format off
    return Py_BuildValue("{ss ss ss ss ss sI sI sI sN sN sy# sI sK}",
        "name", info->name,
        "driver_name", info->driver_name,
        "driver", info->driver,
        "kind", info->kind,
        "unusable_reason", info->unusable_reason,
        "vendor_id", info->vendor_id,
        "device_id", info->device_id,
        "driver_id", info->driver_id,
        "ids_name_model", PyBool_FromLong(info->ids_name_model),
        "lanes_are_assumed", PyBool_FromLong(info->lanes_are_assumed),
        "cache_uuid", info->cache_uuid, (Py_ssize_t)sizeof info->cache_uuid,
        "subgroup_size", info->subgroup_size,
        "memory_size", (unsigned long long)info->memory_size);
    // clang-format on
}

PyObject *gs_py_list_devices(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(unused)) {
    const gs_device_info *devices = NULL;
    size_t count = 0;
    gs_py_call call;
    gs_py_call_begin(&call, false);
    if (!gs_py_call_end(&call, gs_device_list(&devices, &count))) {
        return NULL;
    }
    PyObject *list = PyList_New(0);
    for (size_t i = 0; list && i < count; i++) {
        gs_py_append(&list, describe(&devices[i]));
    }
    return list;
}

PyObject *gs_py_cuda_ordinal(PyObject *Py_UNUSED(module), PyObject *args) {
    Py_ssize_t index = 0;
    if (!PyArg_ParseTuple(args, "n", &index)) {
        return NULL;
    }
    gs_py_call call;
    gs_py_call_begin(&call, false);
    const int ordinal = gs_cuda_ordinal((size_t)index);
    return gs_py_call_end(&call, GS_OK) ? PyLong_FromLongLong(ordinal) : NULL;
}

PyObject *gs_py_tuning_names(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(unused)) {
    PyObject *list = PyList_New(0);
    for (size_t i = 0; list && i < gs_tuning_count(); i++) {
        gs_py_append(&list, PyUnicode_FromString(gs_tuning_name(i)));
    }
    return list;
}

static PyObject *device_new(PyTypeObject *type, PyObject *args, PyObject *Py_UNUSED(keywords)) {
    Py_ssize_t index = 0;
    unsigned long long memory_limit = 0;
    const char *cache = NULL;
    Py_ssize_t cache_size = 0;
    PyObject *save_cache = NULL;
    if (!PyArg_ParseTuple(args, "nKy#O", &index, &memory_limit, &cache, &cache_size, &save_cache)) {
        return NULL;
    }
    gs_py_device *self = (gs_py_device *)PyType_GenericAlloc(type, 0);
    if (!self) {
        return NULL;
    }
    self->save_cache = Py_NewRef(save_cache);
    const gs_device_options options = {
        .memory_limit = memory_limit,
        .pipeline_cache = cache_size ? cache : NULL,
        .pipeline_cache_size = (size_t)cache_size,
    };
    gs_py_call call;
    gs_py_call_begin(&call, false);
    if (!gs_py_call_end(&call, gs_device_open((size_t)index, &options, &self->core))) {
        Py_CLEAR(self);
    }
    return (PyObject *)self;
}

static void device_dealloc(gs_py_device *self) {
    gs_py_call call; // Closing may wait for CUDA, whose queue may hold a callback into Python.
    gs_py_call_begin(&call, false);
    gs_device_close(self->core);
    gs_py_call_end(&call, GS_OK);
    Py_XDECREF(self->save_cache);
    gs_py_free((PyObject *)self);
}

static PyObject *device_release_memory(gs_py_device *self, PyObject *Py_UNUSED(args)) {
    gs_py_call call;
    gs_py_call_begin(&call, false);
    gs_device_release_memory(self->core);
    return gs_py_none_if(gs_py_call_end(&call, GS_OK));
}

static PyObject *device_cuda_stream(gs_py_device *self, PyObject *Py_UNUSED(args)) {
    void *stream = NULL;
    gs_py_call call;
    gs_py_call_begin(&call, false);
    const gs_status status = gs_cuda_stream(self->core, &stream);
    return gs_py_call_end(&call, status) ? PyLong_FromVoidPtr(stream) : NULL;
}

static PyObject *device_usage(gs_py_device *self, PyObject *Py_UNUSED(args)) {
    const gs_device_usage usage = gs_device_get_usage(self->core);
    // clang-format off
    return Py_BuildValue("{sK sK sK sK sK}",
        "live_bytes", (unsigned long long)usage.live_bytes,
        "pooled_bytes", (unsigned long long)usage.pooled_bytes,
        "peak_bytes", (unsigned long long)usage.peak_bytes,
        "pinned_bytes", (unsigned long long)usage.pinned_bytes,
        "pipelines", (unsigned long long)usage.pipelines);
    // clang-format on
}

static PyObject *device_get_tuning(gs_py_device *self, PyObject *Py_UNUSED(args)) {
    const npy_intp count = (npy_intp)gs_tuning_count();
    PyObject *values = PyArray_SimpleNew(1, &count, NPY_UINT32);
    if (values) {
        gs_device_get_tuning(self->core, PyArray_DATA((PyArrayObject *)values));
    }
    return values;
}

static PyObject *device_set_tuning(gs_py_device *self, PyObject *object) {
    PyArrayObject *values = (PyArrayObject *)object;
    if (!PyArray_Check(object) || PyArray_TYPE(values) != NPY_UINT32 ||
        !PyArray_ISCARRAY_RO(values) || (size_t)PyArray_SIZE(values) != gs_tuning_count()) {
        return PyErr_Format(PyExc_TypeError, "expected %zu uint32 values", gs_tuning_count());
    }
    gs_py_call call;
    gs_py_call_begin(&call, false);
    const gs_status status = gs_device_set_tuning(self->core, PyArray_DATA(values));
    return gs_py_none_if(gs_py_call_end(&call, status));
}

static PyObject *any_is_compiling(PyObject *Py_UNUSED(type), PyObject *Py_UNUSED(args)) {
    return PyBool_FromLong(gs_is_compiling());
}

bool gs_py_save_new_pipelines(gs_py_device *device) {
    const uint64_t pipelines = gs_device_get_usage(device->core).pipelines;
    if (pipelines <= device->saved_pipelines || device->save_cache == Py_None) {
        return true;
    }
    device->saved_pipelines = pipelines;
    void *data = NULL;
    size_t size = 0;
    gs_py_call call;
    gs_py_call_begin(&call, false);
    const gs_status status = gs_device_export_cache(device->core, &data, &size);
    gs_py_call_end(&call, GS_OK);
    if (status != GS_OK) {
        return true; // The cache only saves time, so the call that built the pipelines stands.
    }
    PyObject *result =
        PyObject_CallFunction(device->save_cache, "y#", data ? data : "", (Py_ssize_t)size);
    free(data);
    Py_XDECREF(result);
    return result != NULL;
}

static PyMethodDef methods[] = {
    {"release_memory", GS_PY_FUNCTION(device_release_memory), METH_NOARGS, NULL},
    {"cuda_stream", GS_PY_FUNCTION(device_cuda_stream), METH_NOARGS, NULL},
    {"usage", GS_PY_FUNCTION(device_usage), METH_NOARGS, NULL},
    {"get_tuning", GS_PY_FUNCTION(device_get_tuning), METH_NOARGS, NULL},
    {"set_tuning", GS_PY_FUNCTION(device_set_tuning), METH_O, NULL},
    {"any_is_compiling", any_is_compiling, METH_NOARGS | METH_STATIC, NULL},
    {0},
};

static PyType_Slot slots[] = {
    {Py_tp_new, device_new}, {Py_tp_dealloc, device_dealloc}, {Py_tp_methods, methods}, {0}};

PyType_Spec gs_py_device_spec = {"_gpusort.Device", sizeof(gs_py_device), 0, Py_TPFLAGS_DEFAULT,
                                 slots};
