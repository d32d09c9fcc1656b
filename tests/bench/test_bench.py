"""The benchmark harness. No time is judged."""

import csv
import json
import sys

import numpy as np
import pytest

import gpusort
from gpusort._catalog import OPERATIONS
from gpusort._support.table import Table, three_digits
from gpusort._testing.inputs import DTYPES, make
from gpusort.bench import Report, _peers, _runner, compare
from gpusort.bench._agreement import require_agreement
from gpusort.bench._contenders import Gpusort, Peer
from gpusort.bench._examples import example
from gpusort.bench._jobs import Job
from gpusort.bench._report import Measurement


class HalfRightPeer(Peer):
    """A library whose sort is right and whose argsort is wrong."""

    name = "half"
    package = "numpy"
    modules = ("numpy",)

    def argsort(self, a, axis):
        return np.zeros(a.shape, int)


def case_of(op, shape):
    return example(op, make(shape, pattern="random"), pattern="random").case


@pytest.fixture
def report():
    first, second = case_of("sort", (10, 20)), case_of("argsort", 30)
    measurements = [
        Measurement(first, "numpy", False, 8e-3),
        Measurement(first, "torch", False, 4e-3),
        Measurement(first, "gpusort cpu", False, 2e-3),
        Measurement(second, "numpy", False, 8e-3),
        Measurement(second, "gpusort cpu", False, 1e-3),
        Measurement(second, "gpusort vulkan", True, 5e-4),
    ]
    return Report(measurements, {"cpu": "<Chip & Co>"}, ["a <note>"])


@pytest.fixture
def untimed(monkeypatch):
    monkeypatch.setattr(_runner, "median_seconds", lambda call, budget: 1.0)


def libraries(report, resident=False):
    return {it.library for it in report.measurements if it.resident == resident}


def test_every_operation_is_checked(untimed, device):
    report = compare((30, 40), axes=[0, 1], ops="all", devices=device, peers=[])
    times = report.seconds(resident=False)
    assert len(times) == 2 * len(OPERATIONS)
    assert all(any(name.startswith("gpusort") for name in row) for row in times.values())
    assert not report.notes
    assert bool(libraries(report, resident=True)) == (device == "vulkan")


def test_every_operation_has_a_peer(untimed):
    for name in "scipy", "pandas", "astropy":
        pytest.importorskip(name)
    report = compare((30, 40), ops="all", devices="cpu", peers=["scipy", "pandas", "astropy"])
    assert [case.op for case, row in report.seconds(False).items() if len(row) < 2] == []
    assert not report.notes


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("offsets", [None, [0, 0, 1, 3, 200, 600]])
@pytest.mark.parametrize("dtype", [*DTYPES, ">f4"])
def test_right_results_pass_on_any_array(untimed, dtype, offsets):
    a = make(600 if offsets else (5, 120), dtype, "awkward")
    report = compare(a, axes=0, ops="all", offsets=offsets, devices="cpu", peers=[])
    assert all("gpusort cpu" in row for row in report.seconds(resident=False).values())


@pytest.mark.parametrize(
    "op", ["sort", "argsort", "top_k", "lexsort", "quantile", "unique", "fill"]
)
def test_one_wrong_element_is_a_disagreement(op):
    a = make((3, 40), "float32", "random")
    a[0, 0] = 1e30
    job = example(op, a)
    result, want = (Gpusort("cpu").bind(job)() for _ in range(2))
    require_agreement(job, result, want)
    for array in result if isinstance(result, tuple) else [result]:
        right = array.copy()
        array.flat[1] += 1 if array.flat[1] < 1 else -1
        with pytest.raises(AssertionError):
            require_agreement(job, result, want)
        array[...] = right


def test_a_rival_is_checked_and_a_yardstick_is_not():
    a = make(50, pattern="random")
    job = Job("sort", a).beside(right=lambda: np.sort(a), wrong=a.copy, absent=None)
    report = _runner.Runner().run([job.against(copy=a.copy)], [Gpusort("cpu")])
    assert libraries(report) == {"right", "copy", "gpusort cpu"}
    assert [note.partition(":")[0] for note in report.notes] == ["wrong fails sort float32 50"]


@pytest.mark.parametrize(
    ("peer", "ops", "offsets"),
    [
        ("bottleneck", "median nanmedian rankdata rolling_median", None),
        ("numbagg", "nanmedian nanquantile nanpercentile", None),
        ("scipy", "rankdata median_filter rank_filter percentile_filter", None),
        ("pandas", "unique groups isin rankdata rolling_quantile rolling_rank", None),
        ("pyarrow", "lexsort", None),
        ("polars", "lexsort rankdata searchsorted isin rolling_median rolling_quantile", None),
        ("polars", "sort top_k median rankdata", [0, 0, 7, 40, 40, 60]),
        ("torch", "sort argsort sort_with_indices sort_by_key top_k quantile unique", None),
        ("cupy", "sort argsort median nanmedian quantile percentile lexsort unique", None),
        ("jax", "sort argsort median nanquantile percentile", None),
    ],
)
def test_a_peer_does_the_same_job(peer, ops, offsets):
    pytest.importorskip(peer)
    a = make(60, "float32", "few_values")
    report = compare(a, ops=ops.split(), offsets=offsets, devices="cpu", peers=peer)
    assert not report.notes
    assert [case.op for case, row in report.seconds(False).items() if peer in row] == ops.split()
    assert report.system[peer]


@pytest.mark.vulkan
def test_a_software_driver_is_labelled():
    [name] = libraries(compare(100, devices="vulkan", peers=[]), resident=True)
    best = gpusort.explain([0], device="vulkan").device
    [kind] = [device.kind for device in gpusort.devices() if device.id == best]
    assert ("software" in name) == (kind == "software")


def test_the_users_array_is_left_alone():
    a = make((20, 30), "float64", "some_missing", "backwards")
    before = a.copy()
    report = compare(a, ops=["fill", "sort", "argsort", "nanmedian"], devices="cpu", peers=[])
    np.testing.assert_array_equal(a, before)
    assert "sort float64 20x30 axis 1 given" in str(report)


def test_a_wrong_result_from_gpusort_stops_the_run(monkeypatch):
    monkeypatch.setattr(gpusort, "sort", lambda a, axis, device: a)
    with pytest.raises(AssertionError, match="gpusort cpu on sort float32 100"):
        compare(100, devices="cpu", peers=[])


@pytest.mark.vulkan
def test_a_device_that_differs_from_the_cpu_stops_the_run(monkeypatch):
    monkeypatch.setattr(gpusort, "sort", lambda a, axis, device: np.sort(a) + (device != "cpu"))
    with pytest.raises(AssertionError, match=r"gpusort vulkan.* on sort float32 100"):
        compare(100, devices="vulkan", peers=[])


def test_a_wrong_peer_is_left_out_with_a_note(monkeypatch):
    monkeypatch.setitem(_peers.PEERS, "half", HalfRightPeer)
    report = compare(100, ops=["sort", "argsort"], devices="cpu", peers="half")
    assert [it.case.op for it in report.measurements if it.library == "half"] == ["sort"]
    assert [note.partition(":")[0] for note in report.notes] == ["half fails argsort float32 100"]
    assert report.system["half"] == np.__version__


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"ops": "shuffle"}, ValueError, "'shuffle'"),
        ({"ops": []}, ValueError, "nothing to compare"),
        ({"axes": 2}, ValueError, "axis 2"),
        ({"inputs": (3, 0)}, ValueError, r"\(3, 0\)"),
        ({"dtypes": complex}, TypeError, "complex128"),
        ({"peers": "tensorflow"}, ValueError, "'tensorflow'"),
    ],
)
def test_a_bad_argument_is_named(options, error, message):
    with pytest.raises(error, match=message):
        compare(**{"inputs": 10, "devices": "cpu", "peers": []} | options)


def test_speed_ups_are_over_the_fastest_other_library(report):
    table = report.table(resident=False)
    assert table.header == ["case", "numpy", "torch", "gpusort cpu", "cpu speed-up"]
    assert table.rows == [
        ["sort float32 10x20 axis 1", "8.00", "4.00", "2.00", "2.00x"],
        ["argsort float32 30", "8.00", "", "1.00", "8.00x"],
        ["geometric mean", "", "", "", "4.00x"],
        ["worst", "", "", "", "2.00x"],
    ]


def test_many_peers_share_a_column():
    case = case_of("median", 9)
    times = {"numpy": 9, "torch": 8, "jax": 7, "bottleneck": 4, "polars": 6, "gpusort cpu": 2}
    report = Report([Measurement(case, name, False, it) for name, it in times.items()], {}, [])
    table = report.table(resident=False)
    assert table.header == ["case", "numpy", "fastest peer", "gpusort cpu", "cpu speed-up"]
    assert table.rows == [["median float32 9", "9,000", "bottleneck 4,000", "2,000", "2.00x"]]


def test_text_stays_text(report):
    assert "&lt;Chip &amp; Co&gt;" in report._repr_html_()
    table = Table("<b>", ["<i>", "n"], [["a|b", "1"]])
    assert "<b>" not in table._repr_html_()
    assert "<i>" not in table._repr_html_()
    assert str(table).splitlines()[2:] == ["| <i>  |   n |", "| ---- | --: |", r"| a\|b |   1 |"]


@pytest.mark.parametrize("is_terminal", [False, True])
def test_progress_is_drawn_only_in_a_terminal(capsys, monkeypatch, is_terminal):
    monkeypatch.delitem(sys.modules, "ipykernel", raising=False)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: is_terminal)
    compare([10, 20], devices="cpu", peers=[])
    assert ("50% sort float32 20" in capsys.readouterr().err) == is_terminal


def test_three_digits():
    numbers = [0.012345, 9.996, 123.4, 12345.6]
    assert list(map(three_digits, numbers)) == ["0.0123", "10.0", "123", "12,346"]


def test_exports_carry_the_system(report):
    document = json.loads(report.to_json())
    rows = list(csv.DictReader(report.to_csv().splitlines()))
    assert document["system"]["cpu"] == rows[5]["cpu"] == "<Chip & Co>"
    assert document["measurements"][5]["seconds"] == float(rows[5]["seconds"]) == 5e-4


def test_pandas(report):
    pytest.importorskip("pandas")
    assert report.to_pandas().query("resident").library.tolist() == ["gpusort vulkan"]


def test_the_plot_keeps_placements_apart(report):
    pytest.importorskip("matplotlib").use("agg")
    assert [len(axes.lines) for axes in report.plot().axes] == [5, 1]


def test_plots_keep_colours_and_name_the_hardware(report):
    pytest.importorskip("matplotlib").use("agg")

    def colours(figure):
        [legend] = figure.legends
        pairs = zip(legend.texts, legend.legend_handles, strict=True)
        return {text.get_text(): line.get_color() for text, line in pairs}

    figure = compare(10, devices="cpu", peers=[]).plot()
    assert gpusort.devices()[0].name in figure.get_supxlabel()
    assert len(set(colours(report.plot()).values())) == 4
    assert colours(figure).items() <= colours(report.plot()).items()


def test_a_missing_library_is_named(report, monkeypatch):
    monkeypatch.setitem(sys.modules, "pandas", None)
    with pytest.raises(ImportError, match="needs pandas, which gpusort's 'bench' extra installs"):
        report.to_pandas()


def test_bench_loads_on_first_use(run_python):
    code = "print('gpusort.bench' in sys.modules, gpusort.bench.compare.__name__)"
    assert run_python(code, imports="import gpusort, sys") == "False compare"


def test_brief_calls_do_not_put_off_warming_the_gpu(monkeypatch):
    now = [0]
    warmed = []

    def take_a_second(call, budget):
        now[0] += 1
        return 1e-6

    monkeypatch.setattr(_runner, "perf_counter", lambda: now[0] + 1)
    monkeypatch.setattr(_runner, "median_seconds", take_a_second)
    monkeypatch.setattr(_runner, "warm_up", lambda call: warmed.append(now[0]))
    contender = Gpusort("cpu")
    contender.on_gpu = True
    _runner.Runner(turns=1).run([Job("sort", np.ones(3)) for _ in range(5)], [contender])
    assert warmed == [0, 2, 4]
