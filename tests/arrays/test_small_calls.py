"""The shortcut for small requests serves them exactly as the full route would."""

import numpy as np
import pytest

from gpusort._arrays.dispatch import _serve
from gpusort._arrays.request import CONSTANT, INDICES, VALUES
from gpusort._extension import core
from gpusort._testing.inputs import LAYOUTS, make
from gpusort._testing.oracle import assert_identical

SHAPE = (4, 6)
SERVED = {
    "values": lambda a: (VALUES, {"descending": 1, "stable": True, "kind": "stable"}),
    "in place": lambda a: (VALUES, {"out": a}),
    "out": lambda a: (VALUES, {"out": np.zeros_like(a)[::-1]}),
    "indices": lambda a: (INDICES, {"device": "cpu"}),
    "narrow indices": lambda a: (INDICES, {"dtype": "int32", "out": np.zeros(SHAPE, "int32")}),
    "both": lambda a: (VALUES | INDICES, {}),
    "first k": lambda a: (VALUES | INDICES, {"k": 3}),
    "none kept": lambda a: (VALUES | INDICES, {"k": 0}),
    "carried": lambda a: (VALUES, {"stable": True, "carried": (a, make(SHAPE, "uint8"))}),
    "constant": lambda a: (CONSTANT, {"constant": 7}),
}
PASSED_ON = {
    "another device": lambda a: {"device": "vulkan"},
    "an unknown field": lambda a: {"order": "x"},
    "a large k": lambda a: {"k": 7},
    "an overlap": lambda a: {"out": a[::-1]},
    "a wrong dtype": lambda a: {"out": np.zeros(SHAPE, "int32")},
    "a wrong shape": lambda a: {"out": np.zeros(SHAPE[::-1], a.dtype)},
    "carried strings": lambda a: {"carried": (np.zeros(SHAPE, "U1"),)},
}


def submit(*request, **fields):
    return core.submit((lambda *_, **fields: fields, (None, "cpu")), *request, **fields)


@pytest.mark.parametrize("axis", [0, -1])
@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("name", SERVED)
def test_the_binding_agrees_with_python(name, layout, axis):
    results = []
    for serve in (submit, _serve):
        a = make(SHAPE, layout=layout)
        writes, fields = SERVED[name](a)
        outputs = serve(writes, a, axis, **fields)
        assert type(outputs) is tuple
        results.append((a, *outputs))
    for got, want in zip(*results, strict=True):
        assert_identical(got, want)
        assert layout not in ("c", "fortran") or got.strides == want.strides


@pytest.mark.parametrize("name", PASSED_ON)
def test_anything_unusual_is_left_to_python(name):
    a = make(SHAPE)
    fields = PASSED_ON[name](a)
    assert submit(VALUES, a, -1, **fields).keys() == fields.keys()
