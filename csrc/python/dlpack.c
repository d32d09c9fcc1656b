// Converts between DLPack's capsules and tuples of plain numbers. By the protocol, a consumer
// renames the capsule and must then call its deleter once. A capsule that nobody consumed calls it
// itself.
#include "python/binding.h"

// DLTensor, DLManagedTensor and DLManagedTensorVersioned.
typedef struct dl_tensor {
    char *data;
    int32_t device_type;
    int32_t device_id;
    int32_t ndim;
    uint8_t type_code;
    uint8_t bits;
    uint16_t lanes;
    ptrdiff_t *shape;
    ptrdiff_t *strides; // In elements. Null means C order.
    uint64_t byte_offset;
} dl_tensor;

typedef struct dl_unversioned {
    dl_tensor tensor;
    void *context;
    void (*deleter)(struct dl_unversioned *self);
} dl_unversioned;

typedef struct dl_versioned {
    uint32_t major;
    uint32_t minor;
    void *context;
    void (*deleter)(struct dl_versioned *self);
    uint64_t flags;
    dl_tensor tensor;
} dl_versioned;

enum {
    READ_ONLY = 1,
    IS_COPIED = 2,
};

static const char unversioned_name[] = "dltensor";
static const char versioned_name[] = "dltensor_versioned";

// The destructor of every capsule that is made here.
static void delete_unless_consumed(PyObject *capsule) {
    PyObject *error[3]; // An exception may be pending, and a deleter may run Python code.
    PyErr_Fetch(&error[0], &error[1], &error[2]);
    if (PyCapsule_IsValid(capsule, versioned_name)) {
        dl_versioned *managed = PyCapsule_GetPointer(capsule, versioned_name);
        if (managed->deleter) {
            managed->deleter(managed);
        }
    } else if (PyCapsule_IsValid(capsule, unversioned_name)) {
        dl_unversioned *managed = PyCapsule_GetPointer(capsule, unversioned_name);
        if (managed->deleter) {
            managed->deleter(managed);
        }
    }
    PyErr_Restore(error[0], error[1], error[2]);
}

// Consuming

static PyObject *as_tuple(const ptrdiff_t *numbers, int count) {
    PyObject *tuple = PyTuple_New(count);
    for (int i = 0; tuple && i < count; i++) {
        PyObject *number = PyLong_FromSsize_t(numbers[i]);
        if (!number || PyTuple_SetItem(tuple, i, number) < 0) {
            Py_CLEAR(tuple);
        }
    }
    return tuple;
}

static PyObject *consume(PyObject *capsule) {
    const bool is_versioned = PyCapsule_IsValid(capsule, versioned_name);
    const char *name = is_versioned ? versioned_name : unversioned_name;
    void *managed = PyCapsule_IsValid(capsule, name) ? PyCapsule_GetPointer(capsule, name) : NULL;
    if (!managed) {
        return PyErr_Format(PyExc_BufferError, "__dlpack__ gave %R, not an unused tensor", capsule);
    }
    const dl_versioned *versioned = is_versioned ? managed : NULL;
    if (versioned && versioned->major != 1) {
        return PyErr_Format(PyExc_BufferError, "DLPack %u is unknown to gpusort", versioned->major);
    }
    const dl_tensor *t = versioned ? &versioned->tensor : &((dl_unversioned *)managed)->tensor;
    if (t->ndim < 0 || t->ndim > GS_MAX_DIMS) {
        return PyErr_Format(PyExc_BufferError, "an array cannot have %d axes", t->ndim);
    }
    PyObject *owner = PyCapsule_New(managed, name, delete_unless_consumed);
    if (!owner) {
        return NULL;
    }
    PyCapsule_SetName(capsule, is_versioned ? "used_dltensor_versioned" : "used_dltensor");
    // An unversioned tensor cannot say that it is read-only, so it may be.
    const bool is_writable = versioned && !(versioned->flags & (READ_ONLY | IS_COPIED));
    return Py_BuildValue("NN(K(ii)(iii)NN)", owner, PyBool_FromLong(is_writable),
                         (unsigned long long)(uintptr_t)t->data + t->byte_offset, t->device_type,
                         t->device_id, t->type_code, t->bits, t->lanes, as_tuple(t->shape, t->ndim),
                         t->strides ? as_tuple(t->strides, t->ndim) : Py_NewRef(Py_None));
}

// Of threads that are given the same capsule, only one may find it unused.
PyObject *gs_py_from_capsule(PyObject *Py_UNUSED(module), PyObject *capsule) {
#ifdef Py_GIL_DISABLED
    PyObject *result = NULL;
    Py_BEGIN_CRITICAL_SECTION(capsule);
    result = consume(capsule);
    Py_END_CRITICAL_SECTION();
    return result;
#else
    return consume(capsule);
#endif
}

// Producing

static bool read_tensor(PyObject *numbers, dl_tensor *t, gs_py_layout *layout) {
    PyObject *address = NULL;
    PyObject *shape = NULL;
    PyObject *strides = NULL;
    *t = (dl_tensor){.shape = layout->shape, .strides = layout->strides};
    if (!PyArg_ParseTuple(numbers, "O(ii)(BBH)O!O", &address, &t->device_type, &t->device_id,
                          &t->type_code, &t->bits, &t->lanes, &PyTuple_Type, &shape, &strides)) {
        return false;
    }
    t->data = PyLong_AsVoidPtr(address);
    t->ndim = (int32_t)Py_MIN(PyTuple_Size(shape), GS_MAX_DIMS);
    size_t dense = 1;
    for (int axis = t->ndim; axis-- > 0; dense *= (size_t)t->shape[axis]) {
        t->shape[axis] = PyLong_AsSsize_t(PyTuple_GetItem(shape, axis));
        t->strides[axis] = strides == Py_None ? (ptrdiff_t)dense
                                              : PyLong_AsSsize_t(PyTuple_GetItem(strides, axis));
    }
    return !PyErr_Occurred();
}

bool gs_py_view_tensor(PyObject *tensor, gs_array *array, gs_py_layout *layout) {
    dl_tensor t;
    if (!read_tensor(tensor, &t, layout)) {
        return false;
    }
    *array = (gs_array){.data = t.data,
                        .dtype.size = t.bits / 8,
                        .ndim = t.ndim,
                        .shape = t.shape,
                        .strides = t.strides};
    for (int axis = 0; axis < t.ndim; axis++) {
        t.strides[axis] *= array->dtype.size;
    }
    return true;
}

typedef struct exported {
    union {
        dl_unversioned unversioned;
        dl_versioned versioned;
    };
    PyObject *owner;
    gs_py_layout layout;
} exported;

// Any thread may call a deleter, with or without the interpreter lock, even after Python has ended.
static void delete_exported(exported *self) {
    if (Py_IsInitialized()) {
        const PyGILState_STATE state = PyGILState_Ensure();
        Py_DECREF(self->owner);
        PyGILState_Release(state);
    }
    free(self);
}

static void delete_unversioned(dl_unversioned *self) {
    delete_exported(self->context);
}

static void delete_versioned(dl_versioned *self) {
    delete_exported(self->context);
}

PyObject *gs_py_to_capsule(PyObject *Py_UNUSED(module), PyObject *args) {
    PyObject *owner = NULL;
    PyObject *numbers = NULL;
    int is_versioned = 0;
    int is_copy = 0;
    if (!PyArg_ParseTuple(args, "OOpp", &owner, &numbers, &is_versioned, &is_copy)) {
        return NULL;
    }
    exported *self = malloc(sizeof *self);
    if (!self) {
        return PyErr_NoMemory();
    }
    self->owner = Py_NewRef(owner);
    dl_tensor tensor;
    PyObject *capsule = NULL;
    if (read_tensor(numbers, &tensor, &self->layout)) {
        if (is_versioned) {
            self->versioned =
                (dl_versioned){1, 0, self, delete_versioned, is_copy ? IS_COPIED : 0, tensor};
        } else {
            self->unversioned = (dl_unversioned){tensor, self, delete_unversioned};
        }
        const char *name = is_versioned ? versioned_name : unversioned_name;
        capsule = PyCapsule_New(self, name, delete_unless_consumed);
    }
    if (!capsule) {
        delete_exported(self);
    }
    return capsule;
}
