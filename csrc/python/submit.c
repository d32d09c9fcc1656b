// Checking a small call's arguments in Python would take several times as long as its work. So a
// request on plain ndarrays, with nothing unusual or wrong about it, is served here on the CPU.
// Python serves all others, and raises every error about an argument.
#include "python/binding.h"

// As gpusort/_arrays/request.py defines them.
enum {
    WRITES_VALUES = 1,
    WRITES_INDICES = 2,
    WRITES_CONSTANT = 4,
};

// The fields that are understood here. Any other that is not None leaves the request to Python.
enum {
    DESCENDING,
    STABLE,
    KIND,
    K,
    DTYPE,
    OUT,
    CARRIED,
    CONSTANT,
    DEVICE,
    FIELDS
};
static const char *const field_names[FIELDS] = {
    "descending", "stable", "kind", "k", "dtype", "out", "carried", "constant", "device"};
static PyObject *interned_names[FIELDS];

void gs_py_intern_field_names(void) {
    for (int field = 0; field < FIELDS; field++) {
        interned_names[field] = PyUnicode_InternFromString(field_names[field]);
    }
}

typedef struct small_request {
    int writes;
    PyArrayObject *input;
    int axis;
    npy_intp shape[GS_MAX_DIMS]; // Of the outputs.
    int index_type;
    PyObject *fields[FIELDS];
} small_request;

static bool is_plain(PyObject *object) {
    gs_dtype dtype;
    return PyArray_CheckExact(object) &&
           gs_py_dtype_from(PyArray_DESCR((PyArrayObject *)object), &dtype);
}

// NumPy takes any byte but 0 for True, and the kernels take only 1. Python mends the others.
static bool may_have_odd_bools(const small_request *r) {
    PyArrayObject *array = r->input;
    if (PyArray_TYPE(array) != NPY_BOOL || r->writes == WRITES_CONSTANT) {
        return false;
    }
    if (!PyArray_ISONESEGMENT(array) || PyArray_SIZE(array) > GS_PY_BRIEF_SORT_ELEMENTS) {
        return true;
    }
    const uint8_t *bytes = PyArray_DATA(array);
    unsigned bits = 0;
    for (npy_intp i = PyArray_SIZE(array); i-- > 0;) {
        bits |= bytes[i];
    }
    return bits > 1;
}

static bool read_fields(small_request *r, PyObject *names, PyObject *const *values) {
    for (int field = 0; field < FIELDS; field++) {
        r->fields[field] = Py_None;
    }
    for (Py_ssize_t i = names ? PyTuple_Size(names) : 0; i-- > 0;) {
        if (values[i] != Py_None) {
            const PyObject *name = PyTuple_GetItem(names, i);
            int field = 0;
            while (name != interned_names[field]) {
                if (++field == FIELDS) {
                    return false;
                }
            }
            r->fields[field] = values[i];
        }
    }
    return true;
}

// The int if it is from `least` to `most`, or else INT_MIN.
static int int_within(PyObject *object, npy_intp least, npy_intp most) {
    int overflow = 1;
    const long long value =
        PyLong_CheckExact(object) ? PyLong_AsLongLongAndOverflow(object, &overflow) : 0;
    return overflow || value < least || value > most ? INT_MIN : (int)value;
}

static bool read_rows(small_request *r, int axis) {
    const int ndim = PyArray_NDIM(r->input);
    r->axis = axis;
    if (r->axis == INT_MIN || PyArray_SIZE(r->input) > GS_PY_BRIEF_SORT_ELEMENTS) {
        return false;
    }
    r->axis += r->axis < 0 ? ndim : 0;
    memcpy(r->shape, PyArray_DIMS(r->input), (size_t)ndim * sizeof *r->shape);
    if (r->fields[K] != Py_None) {
        r->shape[r->axis] = int_within(r->fields[K], 0, Py_MIN(r->shape[r->axis], INT_MAX));
    }
    PyArray_Descr *descr = NULL;
    if (r->fields[DTYPE] != Py_None && !PyArray_DescrConverter(r->fields[DTYPE], &descr)) {
        PyErr_Clear();
        return false;
    }
    r->index_type = descr ? descr->type_num : NPY_INTP;
    const bool is_native = !descr || PyArray_ISNBO(descr->byteorder);
    Py_XDECREF((PyObject *)descr);
    return r->shape[r->axis] >= 0 && is_native &&
           (r->index_type == NPY_INTP || r->index_type == NPY_INT32);
}

static bool is_plain_of_shape(PyObject *object, const small_request *r) {
    const PyArrayObject *array = (PyArrayObject *)object;
    return is_plain(object) && PyArray_NDIM(array) == PyArray_NDIM(r->input) &&
           memcmp(PyArray_DIMS(array), r->shape, (size_t)PyArray_NDIM(array) * sizeof *r->shape) ==
               0;
}

static bool lies_below(PyArrayObject *low, PyArrayObject *high) {
    npy_intp reach = PyArray_ITEMSIZE(low);
    for (int axis = 0; axis < PyArray_NDIM(low); axis++) {
        reach += (PyArray_DIM(low, axis) - 1) * Py_MAX(PyArray_STRIDE(low, axis), 0);
        reach -= (PyArray_DIM(high, axis) - 1) * Py_MIN(PyArray_STRIDE(high, axis), 0);
    }
    return (intptr_t)PyArray_DATA(high) - (intptr_t)PyArray_DATA(low) >= reach;
}

static bool other_arrays_suit(const small_request *r) {
    PyObject *carried = r->fields[CARRIED];
    for (Py_ssize_t i = carried == Py_None ? 0 : PyTuple_Size(carried); i-- > 0;) {
        if (!is_plain_of_shape(PyTuple_GetItem(carried, i), r)) {
            return false;
        }
    }
    PyArrayObject *out = (PyArrayObject *)r->fields[OUT];
    if (r->fields[OUT] == Py_None || !is_plain_of_shape(r->fields[OUT], r)) {
        return r->fields[OUT] == Py_None;
    }
    const bool are_apart = lies_below(out, r->input) || lies_below(r->input, out);
    return PyArray_ISWRITEABLE(out) &&
           (r->writes == WRITES_VALUES
                ? PyArray_EquivArrTypes(out, r->input) && (are_apart || out == r->input)
                : PyArray_TYPE(out) == r->index_type && PyArray_ISNOTSWAPPED(out) && are_apart);
}

// An array of the outputs' shape, with the dtype and, as far as it matters, the layout of `model`.
static PyObject *new_like(PyArrayObject *model, const small_request *r) {
    if (r->fields[K] == Py_None) {
        return PyArray_NewLikeArray(model, NPY_KEEPORDER, NULL, 0);
    }
    Py_INCREF((PyObject *)PyArray_DESCR(model));
    return PyArray_Empty(PyArray_NDIM(model), r->shape, PyArray_DESCR(model),
                         PyArray_ISFORTRAN(model));
}

// Values, indices, then the carried arrays' outputs: those of them that are wanted.
static PyObject *new_outputs(const small_request *r, Py_ssize_t own_count, Py_ssize_t count) {
    PyObject *outputs = PyTuple_New(count);
    for (Py_ssize_t i = 0; outputs && i < count; i++) {
        PyObject *output = NULL;
        if (i >= own_count) {
            output =
                new_like((PyArrayObject *)PyTuple_GetItem(r->fields[CARRIED], i - own_count), r);
        } else if (r->fields[OUT] != Py_None) {
            output = Py_NewRef(r->fields[OUT]);
        } else {
            output = i == 0 && (r->writes & WRITES_VALUES)
                         ? new_like(r->input, r)
                         : PyArray_SimpleNew(PyArray_NDIM(r->input), r->shape, r->index_type);
        }
        if (!output || PyTuple_SetItem(outputs, i, output) < 0) {
            Py_CLEAR(outputs);
        }
    }
    return outputs;
}

static PyObject *sort(const small_request *r) {
    PyObject *carried = r->fields[CARRIED] == Py_None ? NULL : r->fields[CARRIED];
    const Py_ssize_t own_count = r->writes == (WRITES_VALUES | WRITES_INDICES) ? 2 : 1;
    const Py_ssize_t count = own_count + (carried ? PyTuple_Size(carried) : 0);
    PyObject *outputs = new_outputs(r, own_count, count);
    if (!outputs) {
        return NULL;
    }
    const gs_py_operands operands = {
        .input = (PyObject *)r->input,
        .values = r->writes & WRITES_VALUES ? PyTuple_GetItem(outputs, 0) : Py_None,
        .indices = r->writes & WRITES_INDICES ? PyTuple_GetItem(outputs, own_count - 1) : Py_None,
        .carried = carried,
        .reordered = carried ? PyTuple_GetSlice(outputs, own_count, count) : NULL,
    };
    gs_request request = {
        .axis = r->axis,
        .order = {PyObject_IsTrue(r->fields[DESCENDING]), PyObject_IsTrue(r->fields[STABLE])},
    };
    if (PyErr_Occurred() || !gs_py_run(NULL, &request, &operands)) {
        Py_CLEAR(outputs);
    }
    Py_XDECREF(operands.reordered);
    return outputs;
}

// False if the request is left to Python.
static bool sort_flattened(small_request r, PyObject **outputs) {
    r.input = (PyArrayObject *)PyArray_Ravel(r.input, NPY_CORDER);
    const bool suits = r.input && read_rows(&r, 0) && other_arrays_suit(&r);
    *outputs = suits ? sort(&r) : NULL;
    Py_XDECREF((PyObject *)r.input);
    return suits || !r.input;
}

static PyObject *fill(const small_request *r) {
    PyArray_Descr *descr = PyArray_DESCR(r->input);
    uint64_t element = 0;
    const gs_py_operands operands = {.values = (PyObject *)r->input};
    gs_request request = {.action = GS_FILL, .input.data = (char *)&element};
    const bool is_done = PyArray_Pack(descr, &element, r->fields[CONSTANT]) == 0 &&
                         gs_py_run(NULL, &request, &operands);
    return is_done ? PyTuple_New(0) : NULL;
}

// The arguments are (`serve`, `cpu_first`), then the request: `writes`, `a`, `axis` and its fields.
PyObject *gs_py_submit(PyObject *Py_UNUSED(module), PyObject *const *args, Py_ssize_t count,
                       PyObject *names) {
    if (count != 4) {
        return PyErr_Format(PyExc_TypeError, "expected 4 positional arguments, not %zd", count);
    }
    small_request r;
    r.writes = int_within(args[1], 0, WRITES_CONSTANT);
    r.input = (PyArrayObject *)args[2];
    if (r.writes > 0 && is_plain(args[2]) && !may_have_odd_bools(&r) &&
        read_fields(&r, names, args + count)) {
        const int is_for_cpu = PySequence_Contains(PyTuple_GetItem(args[0], 1), r.fields[DEVICE]);
        const int ndim = PyArray_NDIM(r.input);
        if (is_for_cpu < 0) {
            return NULL;
        }
        if (is_for_cpu && r.writes == WRITES_CONSTANT) {
            return fill(&r);
        }
        if (is_for_cpu && args[3] == Py_None && r.fields[CARRIED] == Py_None &&
            PyArray_SIZE(r.input) <= GS_PY_BRIEF_SORT_ELEMENTS) {
            PyObject *outputs = NULL;
            if (sort_flattened(r, &outputs)) {
                return outputs;
            }
        } else if (is_for_cpu && read_rows(&r, int_within(args[3], -ndim, ndim - 1)) &&
                   other_arrays_suit(&r)) {
            return sort(&r);
        }
    }
    PyObject *request = PyTuple_Pack(3, args[1], args[2], args[3]);
    PyObject *fields = request ? PyDict_New() : NULL;
    for (Py_ssize_t i = names ? PyTuple_Size(names) : 0; fields && i-- > 0;) {
        PyObject *value = args[count + i];
        if (value != Py_None && PyDict_SetItem(fields, PyTuple_GetItem(names, i), value) < 0) {
            Py_CLEAR(fields);
        }
    }
    PyObject *outputs = fields ? PyObject_Call(PyTuple_GetItem(args[0], 0), request, fields) : NULL;
    Py_XDECREF(fields);
    Py_XDECREF(request);
    return outputs;
}
