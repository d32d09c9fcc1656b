"""The examples in the docstrings, the README and the manual give what they show."""

import doctest
import re
import shlex
from pathlib import Path

import numpy as np
import pytest

import gpusort
import gpusort.bench
from gpusort._cli import _parser

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]


def examples():
    for function in [*(getattr(gpusort, name) for name in gpusort.__all__), gpusort.bench.compare]:
        if ">>>" in function.__doc__:
            yield pytest.param(function.__doc__, id=function.__name__)
    for page in PAGES:
        for block in re.findall(r"```pycon\n(.*?)```", page.read_text("utf-8"), re.DOTALL):
            marks = [pytest.mark.vulkan] if re.search('to_device|"vulkan', block) else []
            yield pytest.param(block, id=page.name, marks=marks)


@pytest.mark.parametrize("text", list(examples()))
def test_example(text):
    for module in re.findall(r">>> import (\w+)", text):
        pytest.importorskip(module)
    test = doctest.DocTestParser().get_doctest(text, {"gpusort": gpusort, "np": np}, "", None, 0)
    assert doctest.DocTestRunner().run(test).failed == 0


def anchors(page):
    titles = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists()
        assert not anchor or anchor in anchors(target)


def test_commands_have_only_flags_that_exist():
    text = "".join(page.read_text("utf-8") for page in PAGES)
    commands = re.findall(
        r"(?:^|`)gpusort ((?:bench|info|selftest|tune)[^`\n]*)", text, re.MULTILINE
    )
    assert len(commands) > 10
    for command in commands:
        assert _parser().parse_args(shlex.split(command, comments=True)).command
