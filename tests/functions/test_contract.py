"""What every function of arrays promises, tested from its description in the catalog."""

import numpy as np
import pytest

import gpusort
from gpusort._catalog import OPERATIONS
from gpusort._catalog.description import identical
from gpusort._testing.inputs import DTYPES, LAYOUTS, make, make_offsets
from gpusort._testing.oracle import assert_identical

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")  # Of rows that are all NaN.


@pytest.fixture(params=OPERATIONS)
def operation(request):
    return OPERATIONS[request.param]


def test_every_function_of_arrays_is_described():
    others = {"devices", "empty", "explain", "full", "release_memory", "to_device", "tune"}
    others |= {"get_num_threads", "set_num_threads", "patch"}
    functions = {name for name in gpusort.__all__ if name.islower() and name[0] != "_"}
    assert functions - others == set(OPERATIONS)


def test_every_dtype(operation, where):
    rng = np.random.default_rng(0)
    for dtype in DTYPES:
        if np.dtype(dtype).kind in operation.dtype_kinds:
            operation.verify(where, operation.draw(make((5, 41), dtype), 1, rng))


def test_every_layout_and_axis_leaves_the_input_alone(operation, device):
    rng = np.random.default_rng(0)
    for number, layout in enumerate(LAYOUTS):
        a = make((4, 9, 6), "float32", layout=layout)
        before = a.copy()
        operation.verify(device, operation.draw(a, (0, 1, -1, None)[number % 4], rng))
        assert_identical(a, before)


@pytest.mark.parametrize("name", [name for name, it in OPERATIONS.items() if it.takes("offsets")])
def test_ragged_rows(name, where):
    operation, a = OPERATIONS[name], make(900, "float32", "some_missing")
    arguments = operation.draw(a, 0, np.random.default_rng(0))
    operation.verify(where, arguments.on_ragged_rows(make_offsets(a.size)))


def test_the_example_is_right(operation):
    operation.verify("cpu", operation.example(make((30, 40), pattern="random"), 1))


@pytest.mark.parametrize("shape", [(1, 300_000), (600, 500)], ids=str)
def test_the_thread_count_changes_no_bit(operation, set_threads, shape):
    arguments = operation.example(make(shape, pattern="some_missing"), 1)
    set_threads(1)
    alone = operation.run("cpu", arguments)
    set_threads(5)
    identical(arguments, operation.run("cpu", arguments), alone)


def test_explain_follows_a_named_device(operation, device):
    found = gpusort.explain(make((3, 20)), op=operation.name, device=device)
    assert found.device.startswith("cpu" if operation.name == "isin" else device)


def test_auto_keeps_a_small_array_on_the_cpu(operation):
    assert gpusort.explain(make((3, 20)), op=operation.name, device="auto").device == "cpu"


def test_a_named_device_must_exist(operation):
    arguments = operation.example(make((3, 20), pattern="random"), 1)
    with pytest.raises(gpusort.DeviceError):
        operation.run("vulkan:99", arguments)
