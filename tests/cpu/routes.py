"""Forces a route of the CPU backend, and observes which ones a call takes."""

import re
from pathlib import Path

from gpusort._extension import core

# The members of gs_route in order, in lower case and without their prefix.
_HEADER = Path(__file__).parents[2] / "csrc" / "cpu" / "route.h"
ROUTES = [it.lower() for it in re.findall(r"(?m)^    GS_ROUTE_(\w+),", _HEADER.read_text("utf-8"))]


def routes_of(check, *args, forced="any", **options):
    """The names of the routes that run during `check(*args, **options)`."""
    core.watch_cpu_routes(ROUTES.index(forced))
    try:
        check(*args, **options)
    finally:
        taken = core.watch_cpu_routes(0)
    return {name for bit, name in enumerate(ROUTES) if taken >> bit & 1}
