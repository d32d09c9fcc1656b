"""Seeded searches for a call whose result differs from NumPy's."""

import numpy as np
from checks import check_lexsort, check_ranks, check_statistics, check_unique
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from gpusort._operations.rankdata import METHODS
from gpusort._testing.inputs import DTYPES, LAYOUTS, PATTERNS, make, make_offsets
from gpusort._testing.oracle import check, check_ragged

dtypes = st.sampled_from(DTYPES)
layouts = st.sampled_from(list(LAYOUTS))


def axes(ndim):
    return st.none() | st.integers(-ndim, ndim - 1)


@given(st.data(), dtypes, layouts, st.booleans())
@settings(max_examples=150)
def test_any_elements(where, data, dtype, layout, descending):
    shapes = arrays.array_shapes(max_dims=4, min_side=0, max_side=7)
    a = LAYOUTS[layout](data.draw(arrays.arrays(dtype, shapes)))
    check(a, where, data.draw(axes(a.ndim)), descending)


@given(st.data(), dtypes, st.sampled_from(list(PATTERNS)), layouts, st.booleans())
@settings(max_examples=100)
def test_any_length(where, data, dtype, pattern, layout, descending):
    shape = [data.draw(st.integers(1, most)) for most in (3, 4, 6000)]
    shape = data.draw(st.permutations(shape))
    a = make(tuple(shape), dtype, pattern, layout, data.draw(st.integers(0, 9)))
    check(a, where, int(np.argmax(shape)), descending)


@given(st.data(), dtypes)
@settings(max_examples=100)
def test_any_slice(device, data, dtype):
    whole = make((9, 40, 17), dtype)
    a = whole[tuple(data.draw(st.slices(n)) for n in whole.shape)]
    a = a.transpose(data.draw(st.permutations(range(3))))
    check(a, device, data.draw(axes(3)))


@given(st.data(), dtypes, st.sampled_from(list(PATTERNS)), layouts, st.booleans())
@settings(max_examples=60)
def test_any_ragged_rows(where, data, dtype, pattern, layout, descending):
    lengths = data.draw(st.lists(st.integers(0, 9) | st.integers(0, 300), max_size=60))
    offsets = np.cumsum([0, *lengths, data.draw(st.integers(1, 5000))])
    a = make(int(offsets[-1]), dtype, pattern, layout)
    check_ragged(a, offsets, where, descending, k=data.draw(st.integers(0, 40)))


@given(st.data(), dtypes, st.sampled_from(list(PATTERNS)), layouts)
@settings(max_examples=25)
def test_any_last_step(where, data, dtype, pattern, layout):
    shape = data.draw(st.permutations([data.draw(st.integers(1, most)) for most in (3, 20, 900)]))
    a = make(tuple(shape), dtype, pattern, layout, data.draw(st.integers(0, 9)))
    rows = {"axis": data.draw(axes(3))}
    if data.draw(st.booleans()):
        a, rows = (
            a.reshape(-1),
            {"offsets": make_offsets(a.size, mean=data.draw(st.integers(1, 99)))},
        )
    q = data.draw(st.lists(st.floats(0, 1), min_size=1, max_size=3))
    check_statistics(a, where, q=tuple(q), **rows)
    method, descending, omits = data.draw(st.tuples(st.sampled_from(METHODS), *[st.booleans()] * 2))
    check_ranks(a, where, method, descending=descending, omits=omits, **rows)
    check_unique(a, getattr(where, "device", where))


@given(
    st.data(),
    st.lists(st.tuples(dtypes, st.sampled_from(list(PATTERNS)), layouts), min_size=1, max_size=5),
)
@settings(max_examples=40)
def test_any_keys(where, data, described):
    shape = tuple(data.draw(st.lists(st.integers(1, 30), min_size=1, max_size=2)))
    keys = [make(shape, *it, seed=number) for number, it in enumerate(described)]
    descending = [data.draw(st.booleans()) for _ in keys]
    check_lexsort(keys, where, data.draw(st.integers(-len(shape), len(shape) - 1)), descending)
