"""Radix selection, for top_k and the quantiles, tuned so that short rows take each route."""

import numpy as np
import pytest
from steering import shapes

import gpusort
from gpusort._testing.inputs import PATTERNS, make
from gpusort._testing.oracle import assert_identical, stable_order
from gpusort._tuner.profile import profile

pytestmark = pytest.mark.vulkan

# A workgroup holds 512 keys of 32 bits, and workgroups share rows of more than 2,048.
SMALL = shapes(64, 4) | {"select.stretch": 1024, "select.quantile_row": 100}
SMALL |= {"select.top_k_work": 0, "select.cell_work": 0, "select.cell_row": 1000}
for name in "row", "stream", "minima":
    SMALL |= {f"select.{name}.threads": 64, f"select.{name}.items": 8}

# Each route's shape, its k, and its selecting kernels without repeats. Rows lie along axis 1.
ROUNDS = ["fill", "radix_count", "radix_narrow"]
SHARED = [*ROUNDS, "tally_stretch", "keep_stretch"]
ROUTES = {
    "sorted whole": ((3, 100), 10, ["tile"]),
    "in registers": ((3, 500), 40, ["keep_row"]),
    "streamed": ((2, 1999), 300, ["keep_row"]),
    "shared": ((2, 5003), 700, SHARED),
    "cells": ((2, 4001), 30, ["cell_minima", "keep_row"]),
    "cells of cells": ((2, 30_011), 60, ["cell_minima", "keep_row"]),
    "shared cells": ((1, 30_011), 300, ["cell_minima", *SHARED]),
    "cells of columns": ((2, 4001, 3), 30, ["column_minima", "keep_row"]),
    "transposed": ((2, 500, 3), 40, ["transpose", "keep_row"]),
}


@pytest.fixture
def device(opened):
    """With only the fast kernels, for tests that the baseline would just repeat."""
    device, defaults = opened
    device.set_tuning(defaults | SMALL)
    return device


def traced(function, *arguments, **options):
    """The result of a call, and the names of its kernels."""
    results = []
    steps = profile(lambda: results.append(function(*arguments, **options)))
    return results[0], [step.kernel for step in steps]


def check_route(device, route, dtype="float32", pattern="awkward", mode="largest"):
    shape, k, selecting = ROUTES[route]
    a = make(shape, dtype, pattern)
    resident = gpusort.to_device(a, device)
    (values, indices), names = traced(gpusort.top_k, resident, k, axis=1, mode=mode)
    want = stable_order(a, 1, descending=mode == "largest")[:, :k]
    assert_identical(indices.numpy(), want)
    assert_identical(values.numpy(), np.take_along_axis(a, want, 1))
    assert list(dict.fromkeys(names))[: len(selecting)] == selecting
    return names


@pytest.mark.parametrize("route", ROUTES)
def test_every_route(device, route):
    names = check_route(device, route)
    assert names.count("cell_minima") == 2 or route != "cells of cells"


@pytest.mark.parametrize("route", ["shared", "cells"])
def test_the_baseline_kernels_select_too(device, route):
    device.set_tuning({"fast_kernels": 0})
    check_route(device, route)


@pytest.mark.parametrize("pattern", PATTERNS)
@pytest.mark.parametrize("route", ["in registers", "streamed", "shared", "cells"])
def test_ties_go_by_position_in_every_pattern(device, route, pattern):
    check_route(device, route, pattern=pattern, mode="smallest")


@pytest.mark.parametrize("dtype", ["int8", "float64", "datetime64[ns]"])
@pytest.mark.parametrize("route", ["shared", "cells"])
def test_other_widths_of_key(device, route, dtype):
    for pattern in "awkward", "shared_high_bits", "constant":
        check_route(device, route, dtype, pattern)


def test_a_row_of_the_greatest_key_keeps_nothing_past_its_end(device):
    a = np.full((2, 4001), 2**31 - 1, np.int32)
    a[1, -1] = 0
    indices = gpusort.top_k(gpusort.to_device(a, device), 30, mode="smallest")[1]
    assert indices.numpy().tolist() == [[*range(30)], [4000, *range(29)]]


def test_host_arrays_are_selected_from_in_batches(device):
    device.set_tuning({"batch_bytes": 40_000})
    a = make((5, 4001))
    assert_identical(
        gpusort.top_k(a, 30, device=device)[1], stable_order(a, descending=True)[:, :30]
    )


@pytest.mark.parametrize(("k", "kernel"), [(30, "cell_minima"), (700, "keep_stretch")])
@pytest.mark.parametrize("pattern", ["awkward", "constant"])
def test_long_ragged_rows_are_selected_from(device, k, kernel, pattern):
    offsets = np.cumsum([0, 5, 0, 2049, 30, 500, 4001, 257, 3])
    a = make(offsets[-1], pattern=pattern)
    got, names = traced(gpusort.top_k, gpusort.to_device(a, device), k, offsets=offsets)
    want = gpusort.top_k(a, k, offsets=offsets, device="cpu")
    assert kernel in names
    assert_identical(got[0].numpy(), want[0])
    assert_identical(got[1].numpy(), want[1])


@pytest.mark.parametrize("dtype", ["float32", "int64"])
@pytest.mark.parametrize(
    ("length", "route"),
    [
        (199, ["tile", "quantiles"]),
        (250, ["quantile_of_row"]),
        (1999, ["quantile_of_row"]),
        (5003, ["fill", "radix_count", "quantile_of_search", "radix_narrow"]),
    ],
)
def test_every_route_of_the_quantiles(device, dtype, length, route):
    if "quantiles" not in traced(gpusort.median, gpusort.to_device(make(9), device))[1]:
        pytest.skip("this device runs only the baseline kernels, so it sorts instead")
    for pattern in "random", "some_missing", "few_values", "constant":
        a = make((3, length), dtype, pattern)
        got, names = traced(gpusort.nanquantile, gpusort.to_device(a, device), [0.3, 1], 1)
        assert list(dict.fromkeys(names)) == route
        assert_identical(got.numpy(), gpusort.nanquantile(a, [0.3, 1], 1, device="cpu"))
