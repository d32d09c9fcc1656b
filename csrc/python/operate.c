// Runs the requests behind the statistics, the ranks, unique and lexsort.
#include "python/binding.h"

// What a request's last step points to.
typedef struct step_storage {
    gs_py_layout layouts[2];
    size_t tally;
} step_storage;

static bool read_quantiles(PyObject *fields, gs_quantiles *quantiles) {
    int skips_nan = 0;
    PyArrayObject *probabilities = NULL;
    PyArray_Descr *precision = NULL;
    if (!PyArg_ParseTuple(fields, "ipO!O!", &quantiles->method, &skips_nan, &PyArray_Type,
                          &probabilities, &PyArrayDescr_Type, &precision)) {
        return false;
    }
    quantiles->skips_nan = skips_nan;
    quantiles->probabilities = PyArray_DATA(probabilities);
    gs_py_dtype_from(precision, &quantiles->precision);
    return true;
}

static bool read_ranks(PyObject *fields, gs_request *request) {
    int skips_nan = 0;
    int descending = 0;
    const bool is_read =
        PyArg_ParseTuple(fields, "ipp", &request->step.ranks.method, &skips_nan, &descending);
    request->step.ranks.skips_nan = skips_nan;
    request->order.descending = descending;
    return is_read;
}

static int data_unless_none(PyObject *array, void *data) {
    *(void **)data = PyArray_Check(array) ? PyArray_DATA((PyArrayObject *)array) : NULL;
    return 1;
}

static bool read_fields(PyObject *fields, gs_request *request) {
    gs_distinct *distinct = &request->step.distinct;
    switch (request->step.kind) {
    case GS_QUANTILES:
        return read_quantiles(fields, &request->step.quantiles);
    case GS_RANKS:
        return read_ranks(fields, request);
    default:
        return PyArg_ParseTuple(fields, "O&O&O&", data_unless_none, &distinct->firsts,
                                data_unless_none, &distinct->inverse, data_unless_none,
                                &distinct->counts);
    }
}

static bool read_step(PyObject *described, gs_request *request, step_storage *storage) {
    gs_last_step *step = &request->step;
    PyObject *result = NULL;
    PyObject *mask = NULL;
    PyObject *fields = NULL;
    int wants_tally = 0;
    if (!PyArg_ParseTuple(described, "OOipO!", &result, &mask, &step->kind, &wants_tally,
                          &PyTuple_Type, &fields)) {
        return false;
    }
    step->tally = wants_tally ? &storage->tally : NULL;
    return gs_py_view(result, true, &step->result, &storage->layouts[0]) &&
           gs_py_view(mask, false, &step->quantiles.mask, &storage->layouts[1]) &&
           read_fields(fields, request);
}

PyObject *gs_py_last_step(PyObject *Py_UNUSED(module), PyObject *args) {
    PyObject *device = NULL;
    gs_py_operands operands = {0};
    gs_request request = {0};
    PyObject *offsets = NULL;
    PyObject *step = NULL;
    gs_py_layout layout;
    step_storage storage;
    storage.tally = 0;
    const bool is_done = PyArg_ParseTuple(args, "OOiOO!", &device, &operands.input, &request.axis,
                                          &offsets, &PyTuple_Type, &step) &&
                         gs_py_view(offsets, false, &request.offsets, &layout) &&
                         read_step(step, &request, &storage) &&
                         gs_py_run(gs_py_gpu_in(device), &request, &operands);
    return is_done ? PyLong_FromSize_t(storage.tally) : NULL;
}

PyObject *gs_py_pack(PyObject *Py_UNUSED(module), PyObject *args) {
    gs_py_operands operands = {0};
    gs_packing_outcome outcome = {0};
    unsigned long long descending = 0;
    if (!PyArg_ParseTuple(args, "O!KO!", &PyTuple_Type, &operands.carried, &descending,
                          &PyArray_Type, &operands.values)) {
        return NULL;
    }
    operands.input = operands.values;
    gs_request request = {.operation = GS_PACK, .packed = {descending, &outcome}};
    return gs_py_run(NULL, &request, &operands)
               ? Py_BuildValue("nn", (Py_ssize_t)outcome.keys, (Py_ssize_t)outcome.word_size)
               : NULL;
}

PyObject *gs_py_copy_view(PyObject *Py_UNUSED(module), PyObject *args) {
    gs_py_device *device = NULL;
    gs_py_operands operands = {0};
    Py_ssize_t start = 0;
    PyArrayObject *strides = NULL;
    if (!PyArg_ParseTuple(args, "O!OnO!O", gs_py.device, &device, &operands.input, &start,
                          &PyArray_Type, &strides, &operands.values)) {
        return NULL;
    }
    gs_request request = {.operation = GS_COPY_VIEW,
                          .view = {(size_t)start, PyArray_DATA(strides)}};
    return gs_py_none_if(gs_py_run(device, &request, &operands));
}
