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


def public_names(module):
    return {f"{module.__name__}.{it}": getattr(module, it) for it in module.__all__ if it[0] != "_"}


PUBLIC = public_names(gpusort) | {"gpusort.bench.compare": gpusort.bench.compare}


def example(text, name):
    needs_vulkan = re.search(r'(to_device|gpusort\.full)\(|"vulkan', text.partition(">>>")[2])
    return pytest.param(text, id=name, marks=[pytest.mark.vulkan] if needs_vulkan else [])


def examples():
    for name, it in PUBLIC.items():
        if ">>>" in it.__doc__:
            yield example(it.__doc__, name)
    for page in PAGES:
        for block in re.findall(r"```pycon\n(.*?)```", page.read_text("utf-8"), re.DOTALL):
            yield example(block, page.name)


@pytest.mark.parametrize("text", list(examples()))
def test_example(text):
    for module in re.findall(r">>> import (\w+)", text):
        pytest.importorskip(module)
    test = doctest.DocTestParser().get_doctest(text, {"gpusort": gpusort, "np": np}, "", None, 0)
    assert doctest.DocTestRunner().run(test).failed == 0


def test_the_reference_lists_every_public_name():
    listed = (ROOT / "docs/reference.md").read_text("utf-8").split()
    assert [name for name in PUBLIC if name not in listed] == []


def test_every_public_function_has_an_example():
    functions = {name: it for name, it in PUBLIC.items() if not isinstance(it, type)}
    assert [name for name, it in functions.items() if ">>>" not in it.__doc__] == []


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
        r"(?:^|`)gpusort ((?:bench|info|run|selftest|tune)[^`\n]*)", text, re.MULTILINE
    )
    assert len(commands) > 10
    for command in commands:
        assert _parser().parse_args(shlex.split(command, comments=True)).command
