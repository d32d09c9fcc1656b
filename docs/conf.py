"""Settings for Sphinx, which builds the manual: ``sphinx-build -W docs build/html``."""

import gpusort

project = "gpusort"
release = gpusort.__version__

extensions = ["myst_parser", "numpydoc", "sphinx.ext.autodoc", "sphinx.ext.autosummary"]
templates_path = ["templates"]
exclude_patterns = ["templates"]
html_theme = "furo"
html_title = f"gpusort {release}"
html_show_copyright = False
html_theme_options = {"light_css_variables": {"code-font-size": "75%"}}  # Fits 100 columns.

myst_heading_anchors = 3  # Links to sections are then the same as on GitHub.
default_role = "py:obj"  # A name in single backticks links to its page, if it has one.
autodoc_typehints = "none"  # The docstrings give the types in words.
autodoc_default_options = {"members": True}
numpydoc_show_class_members = False
numpydoc_class_members_toctree = False
