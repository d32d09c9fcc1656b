"""The examples in the docstrings, the README and the manual give what they show."""

import doctest
import re
from pathlib import Path

import numpy as np
import pytest

import gpusort
import gpusort.bench

ROOT = Path(__file__).parent.parent


def examples():
    for function in [*(getattr(gpusort, name) for name in gpusort.__all__), gpusort.bench.compare]:
        if ">>>" in function.__doc__:
            yield pytest.param(function.__doc__, id=function.__name__)
    for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]:
        for block in re.findall(r"```pycon\n(.*?)```", page.read_text("utf-8"), re.DOTALL):
            marks = [pytest.mark.vulkan] if re.search('to_device|"vulkan', block) else []
            yield pytest.param(block, id=page.name, marks=marks)


@pytest.mark.parametrize("text", list(examples()))
def test_example(text):
    for module in re.findall(r">>> import (\w+)", text):
        pytest.importorskip(module)
    test = doctest.DocTestParser().get_doctest(text, {"gpusort": gpusort, "np": np}, "", None, 0)
    assert doctest.DocTestRunner().run(test).failed == 0
