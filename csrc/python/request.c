// Runs a request whose outputs exist.
#include "python/binding.h"

typedef struct carried_layouts {
    gs_py_layout input;
    gs_py_layout output;
} carried_layouts;

static bool is_brief(const gs_request *request, const gs_py_operands *operands) {
    return request->action == GS_FILL
               ? PyArray_NBYTES((PyArrayObject *)operands->values) <= GS_PY_BRIEF_FILL_BYTES
               : PyArray_SIZE((PyArrayObject *)operands->input) <= GS_PY_BRIEF_SORT_ELEMENTS;
}

bool gs_py_run(gs_py_device *device, gs_request *request, const gs_py_operands *operands) {
    const Py_ssize_t count = operands->carried ? PyTuple_Size(operands->carried) : 0;
    gs_carried *carried =
        count ? PyMem_Calloc((size_t)count, sizeof *carried + sizeof(carried_layouts)) : NULL;
    gs_py_layout layouts[3];
    if (count && !carried) {
        PyErr_NoMemory();
        return false;
    }
    bool is_ready = gs_py_view(operands->input, false, &request->input, &layouts[0]) &&
                    gs_py_view(operands->values, true, &request->values, &layouts[1]) &&
                    gs_py_view(operands->indices, true, &request->indices, &layouts[2]);
    for (Py_ssize_t i = 0; is_ready && i < count; i++) {
        carried_layouts *own = (carried_layouts *)(carried + count) + i;
        is_ready = gs_py_view(PyTuple_GetItem(operands->carried, i), false, &carried[i].input,
                              &own->input) &&
                   gs_py_view(operands->reordered ? PyTuple_GetItem(operands->reordered, i) : NULL,
                              true, &carried[i].output, &own->output);
    }
    if (is_ready) {
        gs_py_call call;
        gs_py_call_begin(&call, !device && is_brief(request, operands));
        request->carried = carried;
        request->carried_count = (size_t)count;
        request->interrupt = call.interrupt;
        is_ready = gs_py_call_end(&call, gs_execute(device ? device->core : NULL, request));
    }
    PyMem_Free(carried);
    return is_ready && (!device || gs_py_save_new_pipelines(device));
}

bool gs_py_start_profile(PyObject *profiling, gs_py_profile *profile) {
    int is_dry_run = 0;
    profile->list = NULL;
    if (profiling != Py_None &&
        !PyArg_Parse(profiling, "(O!p)", &PyList_Type, &profile->list, &is_dry_run)) {
        return false;
    }
    profile->core.is_dry_run = is_dry_run;
    profile->core.count = 0;
    return true;
}

bool gs_py_end_profile(const gs_py_profile *profile) {
    if (!profile->list) {
        return true;
    }
    PyObject *steps = PyList_New(0);
    for (size_t i = 0; steps && i < profile->core.count; i++) {
        const gs_profile_step *it = &profile->core.steps[i];
        gs_py_append(&steps, Py_BuildValue("sIIIKd", it->kernel, it->threads, it->items, it->ways,
                                           (unsigned long long)it->bytes, it->seconds));
    }
    const bool is_appended = steps && PyList_Append(profile->list, steps) == 0;
    Py_XDECREF(steps);
    return is_appended;
}

PyObject *gs_py_execute(PyObject *Py_UNUSED(module), PyObject *args) {
    PyObject *device = NULL;
    gs_py_operands operands = {0};
    gs_request request = {0};
    int descending = 0;
    int stable = 0;
    PyObject *offsets[2] = {NULL};
    gs_py_layout layouts[2];
    PyObject *profiling = Py_None;
    gs_py_profile profile;
    if (!PyArg_ParseTuple(args, "OiOO|OO!O!ippOOO", &device, &request.action, &operands.input,
                          &operands.values, &operands.indices, &PyTuple_Type, &operands.carried,
                          &PyTuple_Type, &operands.reordered, &request.axis, &descending, &stable,
                          &offsets[0], &offsets[1], &profiling) ||
        !gs_py_start_profile(profiling, &profile) ||
        !gs_py_view(offsets[0], false, &request.offsets, &layouts[0]) ||
        !gs_py_view(offsets[1], false, &request.kept_offsets, &layouts[1])) {
        return NULL;
    }
    request.order = (gs_order){descending, stable};
    request.profile = profile.list ? &profile.core : NULL;
    return gs_py_none_if(gs_py_run(gs_py_gpu_in(device), &request, &operands) &&
                         gs_py_end_profile(&profile));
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
    gs_request request = {.action = GS_PACK, .packed = {descending, &outcome}};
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
    gs_request request = {.action = GS_COPY_VIEW, .view = {(size_t)start, PyArray_DATA(strides)}};
    return gs_py_none_if(gs_py_run(device, &request, &operands));
}
