"""Runs the command line as ``python -m gpusort``."""

import sys

from ._cli import main

sys.exit(main())
