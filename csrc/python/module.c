// The extension's entry point, and the CPU backend's settings.
#define GS_PY_OWNS_NUMPY_API
#include "python/api.h"

#include "python/buffer.h"
#include "python/request.h"
#include "python/submit.h"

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

static PyObject *release_cpu_memory(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(args)) {
    gs_cpu_release_memory();
    return Py_NewRef(Py_None);
}

// NOLINTNEXTLINE(misc-use-internal-linkage): Python looks this name up.
PyMODINIT_FUNC PyInit__gpusort(void) {
    static PyMethodDef functions[] = {
        {"get_thread_count", get_thread_count, METH_NOARGS, NULL},
        {"set_thread_count", set_thread_count, METH_VARARGS, NULL},
        {"get_cpu_isa", get_cpu_isa, METH_NOARGS, NULL},
        {"set_cpu_isa", set_cpu_isa, METH_VARARGS, NULL},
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
    if (module && (PyModule_AddStringConstant(module, "__version__", GPUSORT_VERSION) < 0 ||
                   PyModule_AddIntConstant(module, "MAX_THREADS", GS_MAX_THREADS) < 0 ||
                   gs_py_call_init(module) < 0 || gs_py_request_init(module) < 0 ||
                   gs_py_submit_init(module) < 0 || gs_py_device_init(module) < 0 ||
                   gs_py_buffer_init(module) < 0)) {
        Py_CLEAR(module);
    }
    return module;
}
