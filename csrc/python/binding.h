// What the extension's files share. _gpusort.pyi describes the module that they make.
#pragma once

#define PY_SSIZE_T_CLEAN
#ifndef Py_GIL_DISABLED
#define Py_LIMITED_API 0x030B0000
#endif
#ifdef _WIN64
#define MS_WIN64 // Python 3.11 defines this only for MSVC, and without it has 32-bit sizes.
#endif
#include <Python.h>

#define NPY_NO_DEPRECATED_API NPY_2_0_API_VERSION
#define NPY_TARGET_VERSION NPY_2_0_API_VERSION
#define PY_ARRAY_UNIQUE_SYMBOL gs_py_numpy_api
#ifndef GS_PY_OWNS_NUMPY_API
#define NO_IMPORT_ARRAY
#endif
#include <numpy/arrayobject.h>

#include "gpusort.h"

#include <stdlib.h>
#include <string.h>

// Python's tables hold functions of every signature under one type.
#define GS_PY_FUNCTION(function) ((PyCFunction)(void (*)(void))(function))

// Takes over `item`, which is null after a failure. The list is then cleared.
static inline void gs_py_append(PyObject **list, PyObject *item) {
    if (!item || PyList_Append(*list, item) < 0) {
        Py_CLEAR(*list);
    }
    Py_XDECREF(item);
}

static inline PyObject *gs_py_none_if(bool succeeded) {
    return succeeded ? Py_NewRef(Py_None) : NULL;
}

// The module's types and exceptions, which module.c creates.
typedef struct gs_py_types {
    PyObject *device;
    PyObject *buffer;
    PyObject *device_error;
} gs_py_types;

extern gs_py_types gs_py;

// call.c: the interpreter lock, Ctrl-C, and statuses turned into exceptions

typedef struct gs_py_call {
    PyThreadState *thread;  // Null while the interpreter lock is held.
    gs_interrupt interrupt; // For the core. Unset where no signal handler can run.
    bool was_interrupted;
} gs_py_call;

PyObject *gs_py_set_main_thread(PyObject *module, PyObject *args);

// Releases the interpreter lock unless the call is `brief`.
void gs_py_call_begin(gs_py_call *call, bool brief);

// Lets Ctrl-C end even a brief call.
void gs_py_call_allow_interrupts(gs_py_call *call);

// Takes the lock back. False, with an exception set, after a failure or an interruption.
bool gs_py_call_end(gs_py_call *call, gs_status status);

// False, with the matching exception set, unless the status is GS_OK.
bool gs_py_check(gs_status status);

// device.c and buffer.c: the owners of the core's devices and of their memory

typedef struct gs_py_device {
    PyObject base;
    gs_device *core;
    PyObject *save_cache;             // Called with the pipeline cache's bytes when it has grown.
    _Atomic uint64_t saved_pipelines; // How many pipelines had been built by then.
} gs_py_device;

typedef struct gs_py_buffer {
    PyObject base;
    gs_py_device *device; // Kept open for as long as the buffer lives.
    gs_buffer *core;
    _Atomic bool is_lent; // Saves other calls from letting go of the interpreter lock to ask.
} gs_py_buffer;

extern PyType_Spec gs_py_device_spec, gs_py_buffer_spec;

PyObject *gs_py_list_devices(PyObject *module, PyObject *unused);
PyObject *gs_py_cuda_ordinal(PyObject *module, PyObject *args);
PyObject *gs_py_tuning_names(PyObject *module, PyObject *unused);

// After a call that may have built pipelines. False with an exception set.
bool gs_py_save_new_pipelines(gs_py_device *device);

static inline void gs_py_free(PyObject *self) {
    PyTypeObject *type = Py_TYPE(self);
    PyObject_Free(self);
    Py_DECREF(type);
}

// view.c: arrays and dtypes as the core sees them

// A copy of an array's shape and strides, as another thread may reshape it during a call.
typedef struct gs_py_layout {
    ptrdiff_t shape[GS_MAX_DIMS];
    ptrdiff_t strides[GS_MAX_DIMS];
} gs_py_layout;

// False, with no exception set, for a dtype that has no kernel.
bool gs_py_dtype_from(PyArray_Descr *descr, gs_dtype *dtype);

// Describes an operand in `array`, which then points into `layout`. Null and None leave `array`
// as it is. False with an exception set.
bool gs_py_view(PyObject *operand, bool is_written, gs_array *array, gs_py_layout *layout);

// dlpack.c: other libraries' tensors. gpusort/_containers/dlpack.py gives the numbers their
// meaning.

PyObject *gs_py_from_capsule(PyObject *module, PyObject *capsule);
PyObject *gs_py_to_capsule(PyObject *module, PyObject *args);

// As gs_py_view, for a Tensor of _gpusort.pyi. Of its dtype, only the size is set.
bool gs_py_view_tensor(PyObject *tensor, gs_array *array, gs_py_layout *layout);

// request.c: requests whose outputs exist

// Work of these sizes ends sooner than another thread could make use of the interpreter lock.
enum {
    GS_PY_BRIEF_SORT_ELEMENTS = 1 << 13,
    GS_PY_BRIEF_FILL_BYTES = 1 << 18,
};

typedef struct gs_py_operands {
    PyObject *input;
    PyObject *values;
    PyObject *indices;
    PyObject *carried;   // A tuple, or null.
    PyObject *reordered; // A tuple with an output for each of those.
} gs_py_operands;

// Null for None, the CPU.
static inline gs_py_device *gs_py_gpu_in(PyObject *device) {
    return Py_IS_TYPE(device, (PyTypeObject *)gs_py.device) ? (gs_py_device *)device : NULL;
}

// Completes `request` with the operands, and runs it. False with an exception set.
bool gs_py_run(gs_py_device *device, gs_request *request, const gs_py_operands *operands);

// The profile of one call, and the Python list that receives it. That is null if none is wanted.
typedef struct gs_py_profile {
    PyObject *list;
    gs_profile core;
} gs_py_profile;

// `profiling` is None, or a tuple of the list and whether the call is a dry run.
bool gs_py_start_profile(PyObject *profiling, gs_py_profile *profile);

// Appends a list with a tuple of the fields of each gs_profile_step.
bool gs_py_end_profile(const gs_py_profile *profile);

PyObject *gs_py_execute(PyObject *module, PyObject *args);
PyObject *gs_py_pack(PyObject *module, PyObject *args);
PyObject *gs_py_copy_view(PyObject *module, PyObject *args);

// offsets.c: the offsets of ragged rows

PyObject *gs_py_copy_offsets(PyObject *module, PyObject *args);

// submit.c: small requests, served without Python

void gs_py_intern_field_names(void);
PyObject *gs_py_submit(PyObject *module, PyObject *const *args, Py_ssize_t count, PyObject *names);

// operate.c: the operations of ops/table.c

PyObject *gs_py_operate(PyObject *module, PyObject *args);
