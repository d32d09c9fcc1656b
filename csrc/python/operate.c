// Runs any operation of the core. Nothing here depends on which one it is.
#include "python/binding.h"

// A gs_call, and the shapes and strides that its arrays point to.
typedef struct owned_call {
    gs_call call;
    gs_py_layout inputs[GS_MAX_INPUTS];
    gs_py_layout outputs[GS_MAX_OUTPUTS];
    gs_py_layout parameters[GS_MAX_PARAMETERS];
    gs_py_layout offsets;
} owned_call;

static bool has_at_most(PyObject *tuple, Py_ssize_t limit, const char *what) {
    if (PyTuple_Size(tuple) > limit) {
        PyErr_Format(PyExc_ValueError, "an operation has at most %zd %s", limit, what);
        return false;
    }
    return true;
}

static bool view_all(PyObject *operands, bool are_written, gs_array *arrays,
                     gs_py_layout *layouts) {
    bool is_read = true;
    for (Py_ssize_t i = 0; is_read && i < PyTuple_Size(operands); i++) {
        is_read = gs_py_view(PyTuple_GetItem(operands, i), are_written, &arrays[i], &layouts[i]);
    }
    return is_read;
}

// An integer also fills the `real` field, so that a caller may pass 3 for 3.0.
static bool read_parameter(PyObject *given, gs_parameter *parameter, gs_py_layout *layout) {
    if (given == Py_None || PyArray_Check(given)) {
        return gs_py_view(given, false, &parameter->array, layout);
    }
    if (PyIndex_Check(given)) {
        parameter->integer = PyLong_AsLongLong(given);
        parameter->real = (double)parameter->integer;
    } else {
        parameter->real = PyFloat_AsDouble(given);
    }
    return !PyErr_Occurred();
}

static bool read_parameters(PyObject *given, owned_call *owned) {
    bool is_read = true;
    for (Py_ssize_t i = 0; is_read && i < PyTuple_Size(given); i++) {
        is_read = read_parameter(PyTuple_GetItem(given, i), &owned->call.parameters[i],
                                 &owned->parameters[i]);
    }
    return is_read;
}

static size_t count_elements(const gs_array *array) {
    size_t count = array->data ? 1 : 0;
    for (int axis = 0; axis < array->ndim; axis++) {
        count *= (size_t)array->shape[axis];
    }
    return count;
}

// Any array may be the large one: a few values can have a million quantiles. Work that is not brief
// lets other threads run.
static bool is_brief(const gs_call *call) {
    size_t largest = 0;
    for (size_t i = 0; i < GS_MAX_INPUTS; i++) {
        largest = Py_MAX(largest, count_elements(&call->inputs[i]));
    }
    for (size_t i = 0; i < GS_MAX_OUTPUTS; i++) {
        largest = Py_MAX(largest, count_elements(&call->outputs[i]));
    }
    for (size_t i = 0; i < GS_MAX_PARAMETERS; i++) {
        largest = Py_MAX(largest, count_elements(&call->parameters[i].array));
    }
    return largest <= GS_PY_BRIEF_SORT_ELEMENTS;
}

PyObject *gs_py_operate(PyObject *Py_UNUSED(module), PyObject *args) {
    owned_call owned;
    owned.call = (gs_call){0};
    gs_call *call = &owned.call;
    PyObject *handle = NULL;
    PyObject *inputs = NULL;
    PyObject *outputs = NULL;
    PyObject *offsets = NULL;
    PyObject *parameters = NULL;
    int wants_report = 0;
    PyObject *profiling = Py_None;
    gs_py_profile profile;
    const bool is_read =
        PyArg_ParseTuple(args, "OsO!O!iOO!|pO", &handle, &call->operation, &PyTuple_Type, &inputs,
                         &PyTuple_Type, &outputs, &call->axis, &offsets, &PyTuple_Type, &parameters,
                         &wants_report, &profiling) &&
        gs_py_start_profile(profiling, &profile) && has_at_most(inputs, GS_MAX_INPUTS, "inputs") &&
        has_at_most(outputs, GS_MAX_OUTPUTS, "outputs") &&
        has_at_most(parameters, GS_MAX_PARAMETERS, "parameters") &&
        view_all(inputs, false, call->inputs, owned.inputs) &&
        view_all(outputs, true, call->outputs, owned.outputs) &&
        gs_py_view(offsets, false, &call->offsets, &owned.offsets) &&
        read_parameters(parameters, &owned);
    if (!is_read) {
        return NULL;
    }
    gs_py_device *device = gs_py_gpu_in(handle);
    size_t report = 0;
    call->profile = profile.list ? &profile.core : NULL;
    gs_py_call running;
    gs_py_call_begin(&running, !device && is_brief(call));
    gs_py_call_allow_interrupts(&running); // A small array can have a vast window.
    call->report = wants_report ? &report : NULL;
    call->interrupt = running.interrupt;
    const bool is_done = gs_py_call_end(&running, gs_operate(device ? device->core : NULL, call)) &&
                         (!device || gs_py_save_new_pipelines(device)) &&
                         gs_py_end_profile(&profile);
    return is_done ? PyLong_FromSize_t(report) : NULL;
}
