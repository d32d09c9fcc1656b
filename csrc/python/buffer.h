// The type that owns a buffer on a Vulkan device. _gpusort.pyi describes it.
#pragma once

#include "python/api.h"

int gs_py_buffer_init(PyObject *module);

extern PyObject *gs_py_buffer_type;

// For an instance of that type.
gs_buffer *gs_py_buffer_of(PyObject *object);
