"""pandas, xarray, and torch and JAX on the host. A named Vulkan device shows that a kernel ran."""

from functools import partial

import numpy as np
import pytest

import gpusort
from gpusort._testing.oracle import assert_identical, stable_order

KEYS = np.float32([3, np.nan, 1, 3, 2])
LABELS = list("abcde")
MAKERS = {
    "Series": ("pandas", lambda it: it.Series(KEYS, LABELS, name="score")),
    "Index": ("pandas", lambda it: it.Index(KEYS)),
    "DataArray": ("xarray", lambda it: it.DataArray(KEYS, {"x": LABELS}, attrs={"unit": "m"})),
    "Tensor": ("torch", lambda it: it.tensor(KEYS)),
    "ArrayImpl": ("jax", lambda it: it.device_put(KEYS, it.devices("cpu")[0])),
}


def made(kind):
    library, make = MAKERS[kind]
    return make(pytest.importorskip(library))


@pytest.fixture
def pandas():
    return pytest.importorskip("pandas")


@pytest.fixture
def torch():
    return pytest.importorskip("torch")


@pytest.mark.parametrize("kind", MAKERS)
def test_kernels_serve_them_and_results_are_numpys(device, kind):
    x, order = made(kind), stable_order(KEYS)
    results = [
        gpusort.sort(x, device=device),
        *gpusort.sort_with_indices(x, device=device),
        *gpusort.sort_by_key(x, x, device=device),
        gpusort.argsort(x, out=np.empty(5, np.intp), device=device),
    ]
    values = KEYS[order]
    for got, want in zip(results, [values, values, order, values, values, order], strict=True):
        assert type(got) is np.ndarray
        assert_identical(got, want)
    assert gpusort.nanmedian(x, device=device) == 2.5
    for function in (
        partial(gpusort.rankdata, nan_policy="omit"),
        gpusort.unique,
        lambda a, device: gpusort.lexsort([a, a], device=device),
    ):
        got = function(x, device=device)
        assert type(got) is np.ndarray
        assert_identical(got, function(KEYS, device="cpu"))
    assert "no kernel" not in gpusort.explain(x, op="argsort").reason


@pytest.mark.parametrize("kind", MAKERS)
def test_argsort_gives_numpys_type(device, descending, kind):
    x = made(kind)
    got = gpusort.argsort(x, descending=descending, device=device)
    is_jax = kind == "ArrayImpl" and descending  # With JAX's own int32.
    want = stable_order(KEYS, -1, descending).astype(np.int32 if is_jax else np.intp)
    assert_identical(np.asarray(got), want)
    keeps_type = is_jax or kind in ("DataArray", "Tensor") or (kind == "Series" and not descending)
    assert type(got) is (type(x) if keeps_type else np.ndarray)


def test_labels_stay_where_they_were(pandas):
    series, array = made("Series"), made("DataArray")
    series.attrs["unit"] = "m"
    want = pandas.Series(stable_order(KEYS), LABELS, name="score")
    pandas.testing.assert_series_equal(gpusort.argsort(series), want)
    assert gpusort.argsort(series).attrs == series.attrs
    assert gpusort.argsort(array).identical(array.copy(data=stable_order(KEYS)))


def test_a_subclass_keeps_its_own_argsort(pandas):
    class Own(pandas.Series):
        def argsort(self, **options):
            return "own"

    assert gpusort.argsort(Own(KEYS)) == "own"


def test_tensors_as_targets(torch):
    x = torch.tensor([[3, 1, 2], [9, 8, 7]], dtype=torch.bfloat16)
    assert gpusort.sort(x, out=x) is x
    gpusort.fill(x[:, 1], 0.5)
    assert x.tolist() == [[1, 0.5, 3], [7, 0.5, 9]]


def test_a_pending_negation_counts_and_gradients_are_refused(torch):
    negated = torch.tensor([1j, 3j, 2j]).conj().imag
    assert gpusort.sort(negated).tolist() == [-3, -2, -1]
    with pytest.raises(ValueError, match="resolve_neg"):
        gpusort.fill(negated, 1)
    with pytest.raises(BufferError, match="detach"):
        gpusort.sort(torch.ones(3, requires_grad=True))


@pytest.mark.parametrize("dtype", ["float32", "bfloat16"])
@pytest.mark.parametrize(
    "write", [lambda x: gpusort.sort(x, out=x), lambda x: gpusort.fill(x, 0)], ids=["out", "fill"]
)
def test_autograd_sees_a_write_and_not_a_read(torch, write, dtype):
    if dtype == "bfloat16":  # It alone is lent through DLPack.
        pytest.importorskip("ml_dtypes")
    data = torch.tensor([3, 1, 2], dtype=getattr(torch, dtype))
    loss = (torch.ones_like(data, requires_grad=True) * data).sum()
    gpusort.sort(data)
    loss.backward(retain_graph=True)
    write(data)
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        loss.backward()
    with torch.inference_mode():  # Such tensors have no version.
        write(data.clone())


@pytest.mark.parametrize("offset", [0, 1])
def test_a_tensor_without_memory_is_refused(torch, offset):
    class Wrapper(torch.Tensor):
        @classmethod
        def __torch_dispatch__(cls, function, types, args=(), kwargs=None):
            raise NotImplementedError

    wrapper = torch.Tensor._make_wrapper_subclass(Wrapper, (4,), (1,), offset)
    fake = torch._subclasses.FakeTensorMode().from_tensor(torch.ones(5)[offset:])
    for x in wrapper, fake:
        for call in gpusort.sort, partial(gpusort.fill, value=0):
            with pytest.raises(TypeError, match=f"{type(x).__name__} has no memory"):
                call(x)
