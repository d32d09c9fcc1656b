// The module's functions on NumPy arrays. _gpusort.pyi describes each.
#pragma once

#include "python/api.h"

int gs_py_host_init(PyObject *module);
