"""groups() and by=, against one plain call for each group and against pandas."""

import numpy as np
import pytest

import gpusort
from gpusort._catalog import OPERATIONS
from gpusort._catalog.description import as_tuple
from gpusort._testing.inputs import DTYPES, LAYOUTS, make
from gpusort._testing.oracle import assert_identical, call

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")  # Of groups that are all NaN.
ALONG_AN_AXIS = [name for name, it in OPERATIONS.items() if it.takes("by") and name != "top_k"]


def labels_for(length, count=7, seed=0):
    return np.random.default_rng(seed).integers(count, size=length) * 3 - 4


def group_by_group(name, arguments, labels, axis):
    """What by= has to give, from the same function on the CPU."""
    operation, (a, *others) = OPERATIONS[name], arguments.args
    members = [np.flatnonzero(labels == label) for label in np.unique(labels)]
    results = [
        as_tuple(operation.function(a.take(it, axis), *others, **arguments.options, device="cpu"))
        for it in members
    ]
    if name == "rankdata":
        joined = np.concatenate([it for (it,) in results], axis)
        return (joined.take(np.argsort(np.concatenate(members)), axis),)
    return tuple(np.stack(parts, axis - a.ndim) for parts in zip(*results, strict=True))


def check_by(name, where, a, axis, labels):
    operation = OPERATIONS[name]
    arguments = operation.example(a, axis)
    got = call(operation.function, where, *arguments.args, **arguments.options, by=labels)
    want = group_by_group(name, arguments, labels, axis)
    for got_one, want_one in zip(as_tuple(got), want, strict=True):
        if operation.same_bits:
            assert_identical(got_one, want_one)
        else:
            np.testing.assert_allclose(got_one, want_one, rtol=1e-5, strict=True)


@pytest.mark.parametrize("name", ALONG_AN_AXIS)
@pytest.mark.parametrize(
    ("shape", "axis"), [((200,), 0), ((40, 9), 0), ((3, 40), 1), ((3, 40, 5), 1), ((1, 40, 1), 1)]
)
def test_each_group_gets_what_it_would_alone(name, where, shape, axis):
    check_by(name, where, make(shape, pattern="some_missing"), axis, labels_for(shape[axis]))


@pytest.mark.parametrize("name", ["nanmedian", "rankdata"])
def test_every_dtype_and_layout(name):
    for dtype in DTYPES:
        check_by(name, "cpu", make(90, dtype, "few_values"), 0, labels_for(90))
    for layout in LAYOUTS:
        for shape in (90,), (90, 4):
            check_by(name, "cpu", make(shape, layout=layout), 0, labels_for(90))


@pytest.mark.parametrize("count", [1, 300, 100_000])
def test_threads_share_the_grouping(set_threads, count):
    a, labels = make(400_000, pattern="random"), labels_for(400_000, count)
    order = np.argsort(labels, kind="stable")
    offsets = np.r_[0, np.unique(labels, return_counts=True)[1].cumsum()]
    set_threads(5)
    assert_identical(gpusort.median(a, by=labels), gpusort.median(a[order], offsets=offsets))
    ranks = gpusort.rankdata(a, "ordinal", by=labels)
    assert_identical(ranks[order], gpusort.rankdata(a[order], "ordinal", offsets=offsets))


def test_a_statistic_keeps_the_dtype_of_its_plain_form(where):
    a = np.array([2**62 + 1, 5, 2**62 + 3])
    got = call(gpusort.quantile, where, a, 1, method="lower", by=["b", "a", "b"])
    assert_identical(got, a[1:])


def test_top_k_points_into_the_input(where):
    a, labels = np.array([5.0, 1, 9, 7, 9, np.nan]), [8, 2, 8, 5, 8, 2]
    values, indices = call(gpusort.top_k, where, a, 2, by=labels)
    assert indices.tolist() == [1, 5, 3, 2, 4]
    assert_identical(values, a[indices])


@pytest.mark.parametrize(
    "labels",
    [
        np.array([127, -128, 127] * 100, "int8"),
        np.array([2**64 - 1, 2**64 - 3, 2**64 - 1], "uint64"),
        np.array([2**63 - 1, -(2**63), 2**63 - 1]),
        np.array([2**32, 0, 2**32]),
        np.array([255, 0, 1], "uint8").view(bool),
        np.array([3, 2, 3], ">i4"),
        np.array([np.nan, 1, -np.nan]),
        np.array(["NaT", "2020", "NaT"], "M8[Y]"),
        np.array(["b", "a", "b"], object),
    ],
    ids=lambda labels: str(labels.dtype),
)
def test_labels_at_the_edges_of_their_dtypes(labels):
    found = gpusort.groups(labels)
    assert found.inverse[:3].tolist() == [1, 0, 1]
    assert (len(found), found.labels.dtype) == (2, labels.dtype)


def test_groups_do_not_change_with_the_arrays_they_came_from():
    labels = np.array([1, 0, 1], "uint32")
    found = gpusort.groups(labels)
    labels[:], found.counts[:], found.inverse[:] = 0, 0, 0
    assert gpusort.median([1, 5, 3], by=found).tolist() == [5, 2]


def test_masked_values_never_count_and_a_masked_group_borrows_nothing():
    a = np.ma.array([[1, 70, 3, 9], [2, 4, 6, 8]], mask=[[0, 1, 0, 1], [0, 0, 1, 0]])
    got = gpusort.median(a, 1, by=[0, 1, 0, 1])
    assert got.tolist() == [[2, None], [2, 6]]
    assert gpusort.top_k(a[0], 1, by=[0, 0, 0, 1])[0].tolist() == [3, None]


def test_missing_labels_make_one_last_group_as_in_pandas():
    pandas = pytest.importorskip("pandas")
    rng = np.random.default_rng(0)
    table = pandas.DataFrame(
        {
            "id": pandas.array(rng.choice([2**60, 2**60 + 1, None], 200), "Int64"),
            "size": pandas.Categorical(rng.choice(["S", "L", None], 200), ["S", "L"], True),
            "town": rng.choice(["Oslo", "Lima", None], 200),
            "value": rng.random(200),
        }
    )
    for keys in ["id"], ["size"], ["town"], ["town", "id", "size"]:
        found = gpusort.groups(*(table[it] for it in keys))
        grouped = table.groupby(keys, dropna=False, observed=True)["value"]
        np.testing.assert_array_equal(gpusort.median(table["value"], by=found), grouped.median())
        np.testing.assert_array_equal(gpusort.rankdata(table["value"], by=found), grouped.rank())
        np.testing.assert_array_equal(found.counts, grouped.size())
    assert gpusort.groups(table["id"]).labels.tolist() == [2**60, 2**60 + 1, pandas.NA]


def test_no_elements_make_no_groups(where):
    none = np.ndarray(0, "float32", bytes(8), offset=1)  # NumPy calls any empty array aligned.
    assert len(gpusort.groups(none)) == 0
    assert call(gpusort.median, where, np.zeros((0, 3)), 0, by=none).shape == (0, 3)
    assert call(gpusort.median, where, np.zeros((2, 0)), 0, by=[4, 4]).shape == (1, 0)
    assert call(gpusort.rankdata, where, none, by=none).shape == (0,)
    assert call(gpusort.top_k, where, none, 3, by=none)[1].shape == (0,)


@pytest.mark.parametrize(
    ("a", "options", "message"),
    [
        (np.zeros(3), {"by": [0, 1]}, "2 labels for an axis of length 3"),
        (np.zeros(2), {"by": [[0, 1]]}, "labels must be 1-D"),
        (np.zeros((2, 2)), {"by": [0, 1]}, "needs an axis"),
        (np.zeros((2, 2)), {"by": [0, 1], "axis": (0, 1)}, "one axis"),
        (np.zeros(2), {"by": [0, 1], "offsets": [0, 2]}, "only one"),
        (np.zeros(2), {"by": [0, 1], "keepdims": True}, "keepdims"),
    ],
)
def test_bad_arguments_are_named(a, options, message):
    with pytest.raises(ValueError, match=message):
        gpusort.median(a, **options)


def test_other_refusals():
    with pytest.raises(ValueError, match="must be 1-D"):
        gpusort.top_k(np.zeros((2, 2)), 1, by=[0, 1])
    with pytest.raises(ValueError, match="one length"):
        gpusort.groups([1], [1, 2])
    with pytest.raises(TypeError, match="ragged rows and groups need a kernel"):
        gpusort.median([1j, 2j], by=[0, 1])


@pytest.mark.vulkan
def test_labels_have_to_be_on_the_host():
    with pytest.raises(TypeError, match="on the host"):
        gpusort.median([1, 2], by=gpusort.to_device([0, 1]))
