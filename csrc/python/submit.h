// The door through which every request of the public functions comes. _gpusort.pyi describes it.
#pragma once

#include "python/api.h"

int gs_py_submit_init(PyObject *module);
