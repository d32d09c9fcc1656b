#include "python/host.h"

#include "cpu/gather.h"
#include "python/device.h"
#include "python/view.h"

// Work of these sizes ends sooner than another thread could make use of the interpreter lock.
enum {
    BRIEF_SORT_ELEMENTS = 1 << 13,
    BRIEF_FILL_BYTES = 1 << 18,
};

static bool output_fits(const gs_array *output, const gs_array *input, int axis) {
    if (!output->data) {
        return true;
    }
    bool fits = output->ndim == input->ndim;
    for (int i = 0; fits && i < input->ndim; i++) {
        fits =
            i == axis ? output->shape[i] <= input->shape[i] : output->shape[i] == input->shape[i];
    }
    return fits;
}

// Python has checked all this, but another thread may have reshaped an array since.
static bool check_shapes(const gs_sort_request *request) {
    const bool valid = request->axis >= 0 && request->axis < request->input.ndim &&
                       output_fits(&request->values, &request->input, request->axis) &&
                       output_fits(&request->indices, &request->input, request->axis);
    if (!valid) {
        PyErr_SetString(PyExc_ValueError, "the outputs do not match the input's shape");
    }
    return valid;
}

static bool run_sort(gs_py_device *device, PyObject *input, PyObject *values, PyObject *indices,
                     int axis, gs_order order) {
    gs_py_view views[3];
    if (!gs_py_to_view(input, &views[0]) || !gs_py_to_view(values, &views[1]) ||
        !gs_py_to_view(indices, &views[2])) {
        return false;
    }
    gs_sort_request request = {
        .input = views[0].array,
        .values = views[1].array,
        .indices = views[2].array,
        .axis = axis,
        .order = order,
    };
    if (!check_shapes(&request)) {
        return false;
    }
    gs_py_call call;
    gs_py_call_begin(&call, !device && PyArray_SIZE((PyArrayObject *)input) <= BRIEF_SORT_ELEMENTS);
    request.cancel = call.cancel;
    return gs_py_device_call_end(device, &call, gs_sort(device ? device->core : NULL, &request));
}

static bool run_fill(gs_py_device *device, PyArrayObject *target, PyObject *value) {
    uint64_t element = 0;
    gs_py_view view;
    if (!gs_py_to_view((PyObject *)target, &view) ||
        PyArray_FailUnlessWriteable(target, "assignment destination") < 0 ||
        PyArray_Pack(PyArray_DESCR(target), &element, value) < 0) {
        return false;
    }
    gs_py_call call;
    gs_py_call_begin(&call, !device && PyArray_NBYTES(target) <= BRIEF_FILL_BYTES);
    const gs_status status =
        gs_fill(device ? device->core : NULL, &view.array, &element, call.cancel);
    return gs_py_device_call_end(device, &call, status);
}

static PyObject *sort(PyObject *Py_UNUSED(module), PyObject *args) {
    gs_py_device *device = NULL;
    PyObject *input = NULL;
    PyObject *values = NULL;
    PyObject *indices = NULL;
    int axis = 0;
    int descending = 0;
    int stable = 0;
    if (!PyArg_ParseTuple(args, "O&OOOipp", gs_py_to_device, &device, &input, &values, &indices,
                          &axis, &descending, &stable)) {
        return NULL;
    }
    const gs_order order = {.descending = descending, .stable = stable};
    return gs_py_none_if(run_sort(device, input, values, indices, axis, order));
}

static PyObject *fill(PyObject *Py_UNUSED(module), PyObject *args) {
    gs_py_device *device = NULL;
    PyArrayObject *target = NULL;
    PyObject *value = NULL;
    if (!PyArg_ParseTuple(args, "O&O!O", gs_py_to_device, &device, &PyArray_Type, &target,
                          &value)) {
        return NULL;
    }
    return gs_py_none_if(run_fill(device, target, value));
}

static PyObject *gather(PyObject *Py_UNUSED(module), PyObject *args) {
    PyArrayObject *target = NULL;
    PyArrayObject *source = NULL;
    PyArrayObject *indices = NULL;
    int axis = 0;
    if (!PyArg_ParseTuple(args, "O!O!O!i", &PyArray_Type, &target, &PyArray_Type, &source,
                          &PyArray_Type, &indices, &axis)) {
        return NULL;
    }
    const npy_intp *row = PyArray_DIMS(indices) + axis;
    const gs_gather_request request = {
        .target = PyArray_DATA(target),
        .source = PyArray_DATA(source),
        .indices = PyArray_DATA(indices),
        .element_size = (size_t)PyArray_ITEMSIZE(target),
        .count = (size_t)PyArray_SIZE(indices),
        .length = (size_t)*row,
        .inner = (size_t)PyArray_MultiplyList(row + 1, PyArray_NDIM(indices) - axis - 1),
    };
    gs_py_call call;
    gs_py_call_begin(&call, request.count <= BRIEF_SORT_ELEMENTS);
    return gs_py_none_if(gs_py_call_end(&call, gs_cpu_gather(&request, call.cancel)));
}

static PyObject *has_kernel(PyObject *Py_UNUSED(module), PyObject *descr) {
    gs_dtype dtype;
    return PyBool_FromLong(PyArray_DescrCheck(descr) &&
                           gs_py_dtype_from((PyArray_Descr *)descr, &dtype));
}

// Shortcuts for calls so small that checking their arguments in Python would dominate

static bool is_plain_array(PyObject *object) {
    gs_dtype dtype;
    return PyArray_CheckExact(object) &&
           gs_py_dtype_from(PyArray_DESCR((PyArrayObject *)object), &dtype);
}

// The axis counted from the front, or -1 for any call that the shortcut leaves to Python.
static int axis_of_small_sort(PyObject *input, PyObject *axis) {
    if (!is_plain_array(input) || !PyLong_CheckExact(axis) ||
        PyArray_SIZE((PyArrayObject *)input) > BRIEF_SORT_ELEMENTS) {
        return -1;
    }
    const int ndim = PyArray_NDIM((PyArrayObject *)input);
    int overflow = 0;
    const long index = PyLong_AsLongAndOverflow(axis, &overflow);
    if (overflow || index < -ndim || index >= ndim) {
        return -1;
    }
    return (int)(index < 0 ? index + ndim : index);
}

static PyObject *try_sort(PyObject *Py_UNUSED(module), PyObject *args) {
    PyObject *input = NULL;
    PyObject *given_axis = NULL;
    int descending = 0;
    int stable = 0;
    int wants_indices = 0;
    if (!PyArg_ParseTuple(args, "OOppp", &input, &given_axis, &descending, &stable,
                          &wants_indices)) {
        return NULL;
    }
    const int axis = axis_of_small_sort(input, given_axis);
    if (axis < 0) {
        return Py_NewRef(Py_None);
    }
    PyArrayObject *array = (PyArrayObject *)input;
    PyObject *result = wants_indices
                           ? PyArray_SimpleNew(PyArray_NDIM(array), PyArray_DIMS(array), NPY_INTP)
                           : PyArray_NewLikeArray(array, NPY_KEEPORDER, NULL, 0);
    PyObject *values = wants_indices ? Py_None : result;
    PyObject *indices = wants_indices ? result : Py_None;
    const gs_order order = {.descending = descending, .stable = stable};
    if (result && !run_sort(NULL, input, values, indices, axis, order)) {
        Py_CLEAR(result);
    }
    return result;
}

static PyObject *try_fill(PyObject *Py_UNUSED(module), PyObject *const *args, Py_ssize_t count) {
    if (count != 2 || !is_plain_array(args[0])) {
        return Py_NewRef(Py_False);
    }
    return run_fill(NULL, (PyArrayObject *)args[0], args[1]) ? Py_NewRef(Py_True) : NULL;
}

int gs_py_host_init(PyObject *module) {
    static PyMethodDef functions[] = {
        {"sort", sort, METH_VARARGS, NULL},
        {"fill", fill, METH_VARARGS, NULL},
        {"gather", gather, METH_VARARGS, NULL},
        {"has_kernel", has_kernel, METH_O, NULL},
        {"try_sort", try_sort, METH_VARARGS, NULL},
        {"try_fill", GS_PY_FUNCTION(try_fill), METH_FASTCALL, NULL},
        {0},
    };
    return PyModule_AddFunctions(module, functions);
}
