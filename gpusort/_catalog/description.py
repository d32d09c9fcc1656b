"""What the tools know of a public function of arrays."""

import inspect
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.random import Generator

from .._devices.listing import DeviceLike
from .._testing.inputs import Array
from .._testing.oracle import Resident, assert_identical, call, in_native_order


class Call:
    """The arguments of one call, but for `device`.

    For a resident run the arrays in `args` move to the device. Of `options`, only `offsets` does.
    """

    def __init__(self, *args: Any, **options: Any) -> None:
        self.args, self.options = args, options

    def on_ragged_rows(self, offsets: Array) -> Self:
        """The same call on a 1-D input, cut into rows."""
        return type(self)(*self.args, **self.options, offsets=offsets)


def identical(arguments: Call, got: Any, want: Any) -> None:
    """Require that one array, or each of a tuple of them, has the expected bits."""
    for got_one, want_one in zip(as_tuple(got), as_tuple(want), strict=True):
        assert_identical(in_native_order(got_one), in_native_order(want_one))


def as_tuple(result: Any) -> tuple[Array, ...]:
    """The arrays of a result, however many it has."""
    return tuple(map(np.asarray, result if isinstance(result, tuple) else (result,)))


@dataclass(frozen=True)
class Description:
    """One public function, for `explain`, the benchmarks, the selftest and the contract tests."""

    function: Callable[..., Any]
    # A typical call on an array and one of its axes, which the benchmarks time.
    example: Callable[[Array, int], Call]
    # A random call on an array that is not empty. An axis of None asks for the whole array.
    draw: Callable[[Array, int | None, Generator], Call]
    # The right result by NumPy alone. It takes the arguments of both kinds of call.
    reference: Callable[..., Any]
    # Raises AssertionError unless a result is as good as the reference's.
    agree: Callable[[Call, Any, Any], None] = identical
    # The function with stand-ins for the other arguments that it requires, if it requires any.
    # `explain` calls this with one array and keywords.
    rehearse: Callable[..., Any] | None = None
    # Turns a result that is not an array or a tuple of them into one.
    as_arrays: Callable[[Any], Any] = lambda result: result
    dtype_kinds: str = "biufmM"  # NumPy's letters for the dtypes that it takes.
    takes_resident: bool = True
    in_place: bool = False  # Whether it overwrites its first argument and returns nothing.
    same_bits: bool = True  # On every device.

    @property
    def name(self) -> str:
        """The function's name in the package."""
        return self.function.__name__

    def takes(self, parameter: str) -> bool:
        """Whether the function has a parameter of this name."""
        return parameter in inspect.signature(self.function).parameters

    def run(self, where: DeviceLike | Resident, arguments: Call) -> Any:
        """The result as NumPy arrays, wherever it was computed. No argument is changed."""
        if isinstance(where, Resident) and not self.takes_resident:
            where = where.device
        function = self._on_a_copy if self.in_place else self.function
        return self.as_arrays(call(function, where, *arguments.args, **arguments.options))

    def _on_a_copy(self, a: Any, *args: Any, **options: Any) -> Any:
        a = a.copy("K") if isinstance(a, np.ndarray) else a  # A resident array is a copy already.
        self.function(a, *args, **options)
        return a

    def verify(self, where: DeviceLike | Resident, arguments: Call) -> None:
        """Raise AssertionError unless the call gives the right result, with the CPU's bits."""
        with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
            got = self.run(where, arguments)
            self.agree(arguments, got, self.reference(*arguments.args, **arguments.options))
            if self.same_bits and self.agree is not identical and where != "cpu":
                identical(arguments, got, self.run("cpu", arguments))


def pick(rng: Generator, choices: Any) -> Any:
    """One of a sequence, as it is: ``rng.choice`` would give a NumPy scalar."""
    return choices[rng.integers(len(choices))]
