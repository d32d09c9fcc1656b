// The extension's entry point, and the CPU backend's settings.
#define GS_PY_OWNS_NUMPY_API
#include "python/binding.h"

gs_py_types gs_py;

static PyObject *has_kernel(PyObject *Py_UNUSED(module), PyObject *descr) {
    gs_dtype dtype;
    return PyBool_FromLong(PyArray_DescrCheck(descr) &&
                           gs_py_dtype_from((PyArray_Descr *)descr, &dtype));
}

static PyObject *get_thread_count(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(args)) {
    return PyLong_FromUnsignedLong(gs_thread_count());
}

static PyObject *set_thread_count(PyObject *Py_UNUSED(module), PyObject *args) {
    unsigned count = 0;
    if (!PyArg_ParseTuple(args, "I", &count)) {
        return NULL;
    }
    gs_set_thread_count(count);
    return Py_NewRef(Py_None);
}

static PyObject *get_cpu_isa(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(args)) {
    return PyUnicode_FromString(gs_cpu_isa());
}

static PyObject *set_cpu_isa(PyObject *Py_UNUSED(module), PyObject *args) {
    const char *name = NULL;
    return gs_py_none_if(PyArg_ParseTuple(args, "s", &name) && gs_py_check(gs_cpu_set_isa(name)));
}

static PyObject *watch_cpu_routes(PyObject *Py_UNUSED(module), PyObject *args) {
    unsigned forced = 0;
    return PyArg_ParseTuple(args, "I", &forced)
               ? PyLong_FromUnsignedLongLong(gs_cpu_watch_routes(forced))
               : NULL;
}

static PyObject *release_cpu_memory(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(args)) {
    gs_cpu_release_memory();
    return Py_NewRef(Py_None);
}

// Keeps the reference to `object`, which is null after a failure.
static bool add(PyObject *module, const char *name, PyObject **kept, PyObject *object) {
    *kept = object;
    return PyModule_AddObjectRef(module, name, object) == 0;
}

static bool populate(PyObject *module) {
    const char *const error = "A device is missing, unusable or has failed.";
    gs_py_intern_field_names();
    return !PyErr_Occurred() &&
           add(module, "Device", &gs_py.device, PyType_FromSpec(&gs_py_device_spec)) &&
           add(module, "Buffer", &gs_py.buffer, PyType_FromSpec(&gs_py_buffer_spec)) &&
           add(module, "DeviceError", &gs_py.device_error,
               PyErr_NewExceptionWithDoc("gpusort.DeviceError", error, PyExc_RuntimeError, NULL)) &&
           PyModule_AddStringConstant(module, "__version__", GPUSORT_VERSION) == 0 &&
           PyModule_AddIntConstant(module, "MAX_THREADS", GS_MAX_THREADS) == 0 &&
           PyModule_AddIntMacro(module, GS_SORT) == 0 &&
           PyModule_AddIntMacro(module, GS_FILL) == 0 &&
           PyModule_AddIntMacro(module, GS_COPY) == 0 &&
           PyModule_AddIntMacro(module, GS_GATHER) == 0 &&
           PyModule_AddIntMacro(module, GS_MAX_PACKED) == 0;
}

// NOLINTNEXTLINE(misc-use-internal-linkage): Python looks this name up.
PyMODINIT_FUNC PyInit__gpusort(void) {
    static PyMethodDef functions[] = {
        {"submit", GS_PY_FUNCTION(gs_py_submit), METH_FASTCALL | METH_KEYWORDS, NULL},
        {"execute", gs_py_execute, METH_VARARGS, NULL},
        {"copy_offsets", gs_py_copy_offsets, METH_VARARGS, NULL},
        {"operate", gs_py_operate, METH_VARARGS, NULL},
        {"pack", gs_py_pack, METH_VARARGS, NULL},
        {"copy_view", gs_py_copy_view, METH_VARARGS, NULL},
        {"has_kernel", has_kernel, METH_O, NULL},
        {"list_devices", gs_py_list_devices, METH_NOARGS, NULL},
        {"cuda_ordinal", gs_py_cuda_ordinal, METH_VARARGS, NULL},
        {"from_capsule", gs_py_from_capsule, METH_O, NULL},
        {"to_capsule", gs_py_to_capsule, METH_VARARGS, NULL},
        {"tuning_names", gs_py_tuning_names, METH_NOARGS, NULL},
        {"set_main_thread", gs_py_set_main_thread, METH_VARARGS, NULL},
        {"get_thread_count", get_thread_count, METH_NOARGS, NULL},
        {"set_thread_count", set_thread_count, METH_VARARGS, NULL},
        {"get_cpu_isa", get_cpu_isa, METH_NOARGS, NULL},
        {"set_cpu_isa", set_cpu_isa, METH_VARARGS, NULL},
        {"watch_cpu_routes", watch_cpu_routes, METH_VARARGS, NULL},
        {"release_cpu_memory", release_cpu_memory, METH_NOARGS, NULL},
        {0},
    };
    static PyModuleDef definition = {
        .m_base = PyModuleDef_HEAD_INIT,
        .m_name = "_gpusort",
        .m_doc = "gpusort's C core. It is private: import gpusort instead.",
        .m_size = -1,
        .m_methods = functions,
    };
    PyObject *module = PyArray_ImportNumPyAPI() < 0 ? NULL : PyModule_Create(&definition);
    if (module && !populate(module)) {
        Py_CLEAR(module);
    }
#ifdef Py_GIL_DISABLED
    // The binding's globals are set on import, and the core has its own locks.
    if (module) {
        PyUnstable_Module_SetGIL(module, Py_MOD_GIL_NOT_USED);
    }
#endif
    return module;
}
