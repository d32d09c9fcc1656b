"""SciPy's own tests of its rank filters, run from its installed package."""

import re
from pathlib import Path

import pytest


def test_they_pass_but_for_the_intended_differences(run_python, tmp_path):
    pytest.importorskip("scipy", "1.17")
    code = f"""
        os.chdir({str(tmp_path)!r})  # Away from this project's settings for pytest.
        sys.path.append({str(Path(__file__).parent)!r})
        plugins = ["-p", "in_place_of_scipy", "-p", "no:cacheprovider"]
        sys.exit(pytest.main(["-q", *plugins, "--pyargs", "scipy.ndimage.tests.test_filters"]))
    """
    report = run_python(code, imports="import os, sys, pytest", PYTEST_DISABLE_PLUGIN_AUTOLOAD=1)
    assert int(re.search(r"(\d+) passed", report)[1]) > 250
    assert int(re.search(r"(\d+) calls of gpusort", report)[1]) > 500
