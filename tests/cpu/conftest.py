import pytest

from gpusort._extension import core


@pytest.fixture(params=["avx512", "avx2", "neon", "scalar"])
def isa(request):
    before = core.get_cpu_isa()
    try:
        core.set_cpu_isa(request.param)
    except ValueError:
        pytest.skip(f"this processor has no {request.param}")
    yield request.param
    core.set_cpu_isa(before)


@pytest.fixture(params=[1, 3, 16])
def threads(request, set_threads):
    set_threads(request.param)


@pytest.fixture(params=["float32", "int64"])
def dtype(request):
    """One of each key width."""
    return request.param
