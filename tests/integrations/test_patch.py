"""patch() changes what NumPy and SciPy take, and nothing else that a program can see."""

import copy
import inspect
import pickle
import subprocess
import sys
import warnings
import weakref
from importlib import import_module

import numpy as np
import pytest

import gpusort
from gpusort._patch.numpy_rules import NUMPY_RULES
from gpusort._patch.scipy_rules import SCIPY_RULES
from gpusort._testing.inputs import DTYPES, make

RULES = {rule.name: rule for rule in NUMPY_RULES + SCIPY_RULES}
MODES = ["reflect", "constant", "nearest", "mirror", "wrap", ["wrap", "nearest"], "bad"]
METHODS = ["linear", "lower", "nearest", "inverted_cdf", "hazen", "midpoint", "bad"]


def values(rng, shape, dtype):
    """Small numbers with ties, and sometimes NaN: NumPy's own arithmetic overflows on extremes."""
    a = rng.integers(60, size=shape).astype(dtype)
    if a.dtype.kind == "f":
        a /= 7
        a[rng.random(shape) < rng.choice([0, 0, 0.1])] = np.nan
    return a


def random_call(name, rng):
    """Arguments that are mostly good. Some are bad, and some only gpusort would take."""

    def pick(*choices):
        return choices[rng.integers(len(choices))]

    dtypes = [*DTYPES, ">f8", "U3", "complex64"]
    a = values(rng, pick((9, 14), (9, 14), (40,), (6, 7, 5), (0, 3)), pick(*dtypes))
    a = pick(a, a, a.T, np.moveaxis(a, 0, -1))
    keys = np.sort(values(rng, 20, pick(a.dtype, a.dtype, *dtypes)))
    axis, flag = pick(0, -1, None, 5), lambda: pick(False, True)
    if name in ("sort", "argsort"):
        return (a, axis), pick({"kind": "stable"}, {"stable": True}, {"offsets": [0, 40]})
    if name == "lexsort":
        return ((a, values(rng, a.shape, "int8") % 3), axis), {}
    if name == "unique":
        return (a, flag(), flag(), flag(), pick(None, axis)), {"equal_nan": flag()}
    if name == "searchsorted":
        return (pick(keys, keys, keys[::-1], keys.tolist()), a, pick("left", "right")), {}
    if name == "digitize":
        return (a, pick(keys, keys[::-1], np.roll(keys, 3)), flag()), {}
    if name == "isin":
        return (a, pick(keys, keys.tolist(), set(keys.tolist())), False, flag()), {}
    if name.endswith("median"):
        return (a, pick(axis, (0, 1))), {"keepdims": flag()}
    if name.endswith("ile"):
        q = pick(0.3, [0, 0.4, 1], np.float32(0.7), np.float64(0.7), 101)
        weighted = {"method": "inverted_cdf", "weights": np.ones(a.shape)}
        return (a, q, axis), pick(weighted, *({"method": it} for it in METHODS))
    if name.endswith("filter"):
        ranks = {"percentile_filter": (30, np.float32(100 / 3)), "rank_filter": (2, -1, 99)}
        rank = [pick(*ranks[name])] if name in ranks else []
        options = {"mode": pick(*MODES), "cval": pick(0, 2, 0.5, 1j), "origin": pick(0, 1, 7)}
        return (a, *rank, pick(3, 4, (3, 5))), options | {"axes": pick(None, None, (1, 0))}
    policy = pick("propagate", "omit", "raise")
    if name == "rankdata":
        return (a, pick("average", "min", "dense", "ordinal")), {"axis": axis, "nan_policy": policy}
    return (a, axis), {"scale": pick(1.0, "normal"), "nan_policy": policy}


def outcome(function, args, options):
    with warnings.catch_warnings(action="ignore"):
        try:
            result = function(*args, **options)
        except Exception as error:
            return (repr(error),)
    return result if isinstance(result, tuple) else (result,)


def order_in_memory(result):
    return np.squeeze(result).strides if np.size(result) else ()


@pytest.mark.parametrize("name", RULES)
def test_a_patched_call_has_the_originals_result_or_error(name):
    module, rng = pytest.importorskip(RULES[name].module), np.random.default_rng(0)
    original, served = getattr(module, name), 0
    for _ in range(200):
        args, options = random_call(name, rng)
        want = outcome(original, args, options)
        with gpusort.patch(min_size=0):
            patched = getattr(module, name)
            got = outcome(patched, args, options)
            served += outcome(patched._try_rule, (args, options), {})[0] is not NotImplemented
        for got_one, want_one in zip(got, want, strict=True):
            assert type(got_one) is type(want_one), (args, options)
            np.testing.assert_array_equal(got_one, want_one, str((args, options)), strict=True)
            assert order_in_memory(got_one) == order_in_memory(want_one), (args, options)
    assert served >= 5


def test_patches_nest_and_undo_restores_everything():
    pytest.importorskip("scipy")

    def functions():
        return [getattr(import_module(it.module), it.name) for it in RULES.values()]

    before = functions()
    first, second = gpusort.patch(), gpusort.patch(min_size=0)
    first.undo()
    first.undo()
    assert not any(now is then for now, then in zip(functions(), before, strict=True))
    second.undo()
    assert all(now is then for now, then in zip(functions(), before, strict=True))


def test_only_large_plain_arrays_reach_gpusort_and_only_under_the_patch():
    a, seen = make(20_000, pattern="random"), []
    with gpusort.patch():
        imported = np.sort
        imported.rule = imported.rule._replace(serve=seen.append)
        for x in a[:100], np.ma.array(a), a.tolist():
            np.testing.assert_array_equal(np.sort(x), gpusort.sort(x))
        np.sort(a)
    imported(a)
    assert len(seen) == 1


def test_a_replacement_passes_for_its_original():
    original, pickled = np.median, pickle.dumps(np.median)
    with gpusort.patch():
        replacement = np.median
        assert replacement == original == replacement
        assert {replacement: 1}[original] == {original: 1}[replacement]
        assert pickle.dumps(replacement) == pickled
        assert pickle.loads(pickle.dumps(original)) == original
        assert copy.deepcopy(replacement) == original
        assert inspect.signature(replacement) == inspect.signature(original)
        assert (replacement.__name__, replacement.__module__) == ("median", "numpy")
    assert pickle.loads(pickle.dumps(replacement)) is original
    assert pickle.dumps(original) == pickled


def test_a_replacement_takes_weak_references_only_if_its_original_does():
    stats = pytest.importorskip("scipy.stats")
    with gpusort.patch():
        assert weakref.ref(stats.rankdata)() is stats.rankdata
        with pytest.raises(TypeError):  # Numba then finds it in its table, as the original.
            weakref.ref(np.sort)


def test_a_patch_goes_over_what_the_program_has_assigned(monkeypatch):
    original = np.median
    with gpusort.patch():
        stale = np.median
    monkeypatch.setattr(np, "median", stale)
    monkeypatch.setattr(np, "sort", gpusort.sort)
    with gpusort.patch(min_size=0):
        assert np.median == original
        assert np.sort(np.array([2j, 1j])).tolist() == [1j, 2j]
        assert pickle.loads(pickle.dumps(original)) == original
    assert np.sort is gpusort.sort


def test_gpusorts_functions_may_be_assigned_to_numpys_names(monkeypatch):
    for rule in NUMPY_RULES:
        monkeypatch.setattr(np, rule.name, getattr(gpusort, rule.name))
    a = np.array([3, np.nan, 1, 3], object)  # NumPy itself has to order these.
    assert np.argsort(a).tolist() == [2, 0, 3, 1]
    assert np.unique(a)[:2].tolist() == [1, 3]
    assert np.nanmedian(a.astype(np.longdouble)) == 3


def test_a_sample_of_other_libraries_own_tests_passes_under_the_patch(run_python, tmp_path):
    pytest.importorskip("scipy", "1.17")
    pytest.importorskip("sklearn")
    code = f"""
        os.chdir({str(tmp_path)!r})  # Away from this project's settings for pytest.
        gpusort.patch(min_size=0)
        sys.exit(pytest.main([
            "-q", "--assert=plain", "-p", "no:cacheprovider", "--pyargs",
            "scipy.stats.tests.test_rank::TestRankData::test_cases",
            "scipy.ndimage.tests.test_filters::TestNdimageFilters::test_rank15",
            "sklearn.metrics.tests.test_ranking::test_roc_curve",
        ]))
    """
    imports = "import gpusort, os, pytest, sys"
    settings = {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": 1, "PYTEST_ADDOPTS": ""}
    assert " passed" in run_python(code, imports=imports, **settings)


def test_a_library_that_is_imported_under_the_patch_keeps_its_units(run_python):
    pytest.importorskip("astropy")
    code = """
        with gpusort.patch(min_size=0):
            from astropy.units import m
            print(np.median([1, 5, 2] * m), np.percentile([1, 5, 2] * m, 100))
        print(np.nanmedian([1, 5, 2] * m))
    """
    assert run_python(code).split("\n") == ["2.0 m 5.0 m", "2.0 m"]


def test_gpusort_itself_works_under_the_patch():
    with gpusort.patch(min_size=0):
        assert gpusort.sort([2j, 1j]).tolist() == [1j, 2j]
        assert gpusort.nanquantile(np.arange(5, dtype="uint16"), np.float32(0.5)) == 2


def test_importing_patches_nothing(run_python):
    code = "before = np.sort; import gpusort; print(np.sort is before, 'scipy' in sys.modules)"
    assert run_python(code, imports="import sys, numpy as np") == "True False"


def run_script(path, *arguments):
    command = [sys.executable, "-m", "gpusort", "run", path, *arguments]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def test_run_gives_a_script_its_arguments_its_folder_and_its_exit_status(tmp_path):
    (tmp_path / "neighbour.py").write_text("from numpy import sort")
    (tmp_path / "job.py").write_text(
        "import atexit, multiprocessing, os, sys, neighbour\n"
        "assert os.path.isabs(__file__)\n"
        "assert vars(sys.modules['__mp_main__']) is globals()\n"
        "atexit.register(lambda: print(vars(sys.modules['__main__']) is globals()))\n"
        "print(__name__, sys.argv[1:], type(neighbour.sort).__name__)\n"
        "sys.exit(3)"
    )
    done = run_script(tmp_path / "job.py", "--help", "--", "a b")
    assert done.returncode == 3, done.stderr
    assert done.stdout == "__main__ ['--help', '--', 'a b'] Replacement\nTrue\n"


def test_run_shows_a_scripts_traceback_and_names_a_missing_script(tmp_path):
    (tmp_path / "job.py").write_text("raise ValueError('mine')")
    done = run_script(tmp_path / "job.py")
    assert done.returncode == 1
    assert 'job.py", line 1' in done.stderr.splitlines()[1]
    done = run_script(tmp_path / "gone.py")
    assert done.returncode == 1
    assert done.stderr.startswith("gpusort: ")
    assert "gone.py" in done.stderr
