"""Host arrays in other libraries' containers: columns, masked arrays, Quantities and tables.

Their keys are served as any ndarray is. This kind prepares those keys for the request, and gives
the outputs back in the container's terms.
"""

from collections.abc import Callable
from copy import copy
from dataclasses import fields, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._containers import Container, Table, unpack
from .._containers.comparing import key_of
from .._containers.missing import (
    last_key,
    missing_as_nan,
    nan_of,
    replace_missing,
    ties_with,
)
from .._containers.table import loss_of
from .._devices.vulkan import ListedDevice
from .._extension import core
from .array_kind import ArrayKind
from .checks import cast_into, check_host_out
from .device_array import DeviceArray
from .host import Host
from .operation import Operation
from .request import INDICES, VALUES, Request
from .rounding import refuse_rounding
from .searching import Comparison

_FIELDS = [field.name for field in fields(Request)]


class Contained(ArrayKind):
    """`a` is a Container or a Table, and the carried arrays and the operands are Containers."""

    given: Any  # What `a` was made from.
    adopt: Callable[..., ArrayKind]  # Makes the request for plain arrays.

    def serve(self) -> tuple[Any, ...]:
        container = self._as_served()
        if isinstance(container, Table):
            outputs = self._serve_each_column(container)
        elif self.operation:
            outputs = self._operate(self.operation, container)
        else:
            outputs = self._sort(container)
        if self.out is None or outputs[0] is self.out:
            return outputs
        result = _as_array_for(self.out, outputs[0])
        if not self.operation:  # A sort casts nothing.
            check_host_out(self.out, result.shape, result.dtype)
        return (_deliver(result, self.out),)

    def fill(self) -> None:
        raise NotImplementedError("fill writes to the array itself, so it is never unpacked")

    def explain(self) -> tuple[ListedDevice | None, str]:
        container = self._as_served()
        container = container.columns[0] if isinstance(container, Table) else container
        operands = self.operands and tuple(it and it.keys for it in self.operands)
        # Ranks take a sort to find, so integers of the same shape stand in for them.
        keys = container.keys if container.restores_keys else np.broadcast_to(0, container.shape)
        request = self._plain(keys, carried=None, operands=operands)
        if container.is_masked and self.operation and self.operation.takes_masks:
            request.mask = container.mask
        return request.explain()

    def to_device(self) -> DeviceArray:
        container = self._as_served()
        assert isinstance(container, Container)  # Only indices and operations go by columns.
        if container.is_masked:
            raise TypeError("a DeviceArray cannot hold masked arrays")
        if container.unit is not None:
            raise TypeError("a DeviceArray cannot hold a unit; pass the array's value")
        converted = np.asarray(self.given)
        if converted.ndim == 1 and (loss := loss_of(container, converted)):
            name = type(self.given).__name__
            raise TypeError(f"a DeviceArray cannot hold this {name}, which would {loss}")
        if not core.has_kernel(converted.dtype):
            raise TypeError(f"a DeviceArray cannot hold dtype {converted.dtype}")
        return self._plain(converted).to_device()

    def _plain(self, keys: NDArray[Any], **changes: Any) -> ArrayKind:
        """The same request on plain arrays. Unless it is told otherwise, it makes new outputs."""
        given = {name: getattr(self, name) for name in _FIELDS} | {"a": keys, "out": None} | changes
        return self.adopt(
            **{name: it for name, it in given.items() if it is not None or name == "axis"}
        )

    # Sorts ----------------------------------------------------------------------------------------

    def _sort(self, container: Container) -> tuple[Any, ...]:
        carried = self.carried or ()
        for other in carried:
            if other.shape != container.shape:
                raise ValueError(
                    f"values have shape {other.shape}, but the keys have {container.shape}"
                )
        if self.writes == INDICES:
            return (container.label_indices(self._argsort(container), bool(self.descending)),)
        if all(it.mask is None and it.restores_keys for it in (container, *carried)):
            return self._sort_keys(container, carried)
        if self.writes == VALUES and not carried and (values := self._sort_masked(container)):
            return values
        if not container.shape and self.axis is not None:  # Only argsort takes a 0-d array.
            raise np.exceptions.AxisError(self.axis, 0)
        indices = self._argsort(container)
        values, *others = (it.take(indices, self.axis) for it in (container, *carried))
        return (values, indices) if self.writes & INDICES else (values, *others)

    def _argsort(self, container: Container) -> Any:
        is_one_row = self.axis is None or len(container.shape) == 1
        options = self.offsets, self.by, self.order, self.k, self.dtype, self.descending or None
        if is_one_row and all(it is None for it in options) and container.sorted_tuples:
            self.explain()  # The axis and a named device have to exist.
            return container.sorted_tuples.order
        if self.k is not None and (indices := self._first_present(container)) is not None:
            return indices
        keys = container.sort_keys(bool(self.descending))
        return self._plain(keys, writes=INDICES, carried=None).serve()[0]

    def _first_present(self, container: Container) -> NDArray[np.intp] | None:
        """The first `k` indices from one read of the keys and their mask, or else None.

        The core lets what is missing tie with the dtype's last value. That changes nothing unless
        it is among the first `k`.
        """
        if container.mask is None or self.offsets is not None or self.by is not None:
            return None
        request = self._plain(container.keys)
        if not isinstance(request, Host) or request.explain()[0] is not None:
            return None
        keys, _, shape = request.find_rows()
        inputs = keys, container.mask.reshape(keys.shape)
        indices, is_missing = outputs = np.empty(shape, np.intp), np.empty(shape, bool)
        options = request.axis, None, (bool(self.descending),), True
        is_done = core.operate(None, "masked_top_k", inputs, outputs, *options)
        return indices if is_done and not is_missing.any() else None

    def _sort_keys(self, container: Container, carried: tuple[Any, ...]) -> tuple[Any, ...]:
        """Nothing is missing, so the sorted keys give the values."""
        plain = None if self.carried is None else tuple(it.keys for it in carried)
        out = self.out if type(container) is Container and type(self.out) is np.ndarray else None
        keys, *others = self._plain(container.keys, carried=plain, out=out).serve()
        if carried:
            others = [it.values(moved) for it, moved in zip(carried, others, strict=True)]
        return (container.values(keys), *others)

    def _sort_masked(self, container: Container) -> tuple[Any] | None:
        """Sort the values without indices, or give None if that would mix NaNs up.

        What is missing is sorted as the last key that there is. Should some integers tie with that,
        they are the same bits, so it does not matter which places they get.
        """
        keys, mask = container.keys, container.mask
        if mask is None or not container.restores_keys or not core.has_kernel(keys.dtype):
            return None
        last = last_key(keys, bool(self.descending))
        if keys.dtype.kind not in "biu" and ties_with(keys, mask, last):
            return None
        filled = replace_missing(keys, mask, last)
        out = None if self.axis is None else filled
        [values] = self._plain(filled, carried=None, out=out).serve()
        [last_places] = self._plain(mask, carried=None, descending=None, device="cpu").serve()
        if container.is_masked:  # What the mask hides moves with it, in case it is unmasked later.
            hidden = np.extract(self._rows(mask), self._rows(keys))
            self._rows(values)[self._rows(last_places)] = hidden
        return (container.values(values, last_places),)

    def _rows(self, a: NDArray[Any]) -> NDArray[Any]:
        """A view whose C order runs along one row after another."""
        return a if self.axis is None else np.moveaxis(a, self.axis, -1)

    # Operations -----------------------------------------------------------------------------------

    def _operate(self, operation: Operation, container: Container) -> tuple[Any, ...]:
        if operation.is_statistic and not operation.picks:
            container = container.numbers()
        others, compared = list(self.operands or ()), []
        if isinstance(operation, Comparison):
            container, *compared = operation.in_common_terms((container, others.pop(0)))
        others = compared + [it and it.numbers() for it in others]  # Such as weights.
        for name in operation.in_input_units:
            setattr(operation, name, key_of(container, getattr(operation, name)))
        keys, mask = self._keys_for(operation, container)
        operands = self.operands and tuple(it and it.keys for it in others)
        request = self._plain(keys, operands=operands, out=self._raw_out(container))
        request.mask, request.is_masked = mask, container.is_masked
        request.operand_masks = tuple(it and it.mask for it in others)
        outputs = request.serve()
        if operation.picks and keys.dtype != container.keys.dtype:
            refuse_rounding(container.keys, outputs[0], self._picker(operation, container))
        hidden = request.result_mask
        if not container.is_masked or not (self.out is None or _has_mask(self.out)):
            if np.any(hidden) and not _show_by_nan(outputs[0], hidden):
                if _has_mask(self.out):
                    return (np.ma.MaskedArray(outputs[0], hidden),)
                if self.out is not None or outputs[0].dtype != container.keys.dtype:
                    raise _cannot_show_missing(outputs[0].dtype)
                return (container.values(outputs[0], hidden),)
            hidden = None
        if not operation.is_statistic or type(self.out) is np.ndarray:
            return outputs
        return tuple(_statistic(container, it, hidden, operation.picks) for it in outputs)

    def _keys_for(self, operation: Operation, container: Container) -> tuple[NDArray[Any], Any]:
        """The keys, and the mask if the operation is to skip it. Otherwise NaN takes its place."""
        keys, mask = container.keys, container.mask
        is_skipped = container.is_masked or operation.skips_nan
        if mask is None:
            return keys, None
        if keys.dtype.kind in "SU" and not isinstance(operation, Comparison):
            is_skipped = False  # Strings become a container in turn, which would drop the mask.
        if operation.takes_masks and is_skipped:
            return keys, mask
        if not operation.is_statistic:
            return missing_as_nan(keys, mask), None
        keys = keys.astype(np.float64) if keys.dtype.kind in "biu" else keys
        if (nan := nan_of(keys.dtype)) is None:
            raise TypeError(f"{operation.name} has no NaN for what is missing among {keys.dtype}")
        return replace_missing(keys, mask, nan), None

    def _raw_out(self, container: Container) -> Any:
        """An operation checks and casts its own `out`, so it is given that array's memory."""
        if self.out is not None and not container.keys_are_values:
            raise TypeError("out cannot take the labels of a column")
        return np.asarray(self.out) if isinstance(self.out, np.ndarray) else self.out

    def _picker(self, operation: Operation, container: Container) -> Callable[[Any], Any]:
        def pick_from(keys: NDArray[Any]) -> Any:
            again = copy(self)
            again.out = None
            return again._operate(operation, Container(keys, container.mask))[0]

        return pick_from

    # Tables ---------------------------------------------------------------------------------------

    def _as_served(self) -> Container | Table:
        """The input, which stays a table only if this request can go column by column."""
        table: Container | Table = self.a
        if not isinstance(table, Table):
            return table
        gives_values = not self.operation and self.writes != INDICES
        axes = self.axis if isinstance(self.axis, tuple | list) else [self.axis]
        is_by_columns = list(axes) in ([0], [-2]) and not isinstance(self.operation, Comparison)
        if is_by_columns and table.columns and not gives_values:
            return table
        return table.as_one_array(self.given)

    def _serve_each_column(self, table: Table) -> tuple[Any, ...]:
        if self.offsets is not None:
            raise ValueError("with offsets the array must be 1-D, not a table")
        results = []
        shape = (*table.columns[0].shape, len(table.columns))
        for position, column in enumerate(table.columns):
            request = copy(self)
            request.a, request.axis, request.out = column, 0, None
            request._keep_column(position, shape)
            results.append(request.serve())
        return tuple(map(_side_by_side, zip(*results, strict=True)))

    def _keep_column(self, position: int, shape: tuple[int, ...]) -> None:
        """Cut the other arrays that have the table's shape, such as weights, to one column."""

        def cut(a: Any) -> Any:
            if a is None or a.shape != shape:
                return a
            if isinstance(a, Container):
                return Container(cut(a.keys), cut(a.mask))
            return a[:, position]

        self.operands = self.operands and tuple(map(cut, self.operands))
        operation: Any = self.operation
        for name in operation.in_input_shape if operation else ():
            self.operation = replace(operation, **{name: cut(getattr(operation, name))})


def _statistic(container: Container, result: Any, hidden: Any, is_element: bool) -> Any:
    if type(container) is Container:  # A subclass of ndarray is already in the result.
        return result
    result = np.asarray(result)
    mask = None if hidden is None else np.broadcast_to(hidden, result.shape).copy()
    return container.statistic(result, mask, is_element)


def _has_mask(a: Any) -> bool:
    return isinstance(found := unpack(a), Container) and found.is_masked


def _show_by_nan(result: NDArray[Any], missing: NDArray[np.bool_]) -> bool:
    """Write NaN or NaT where a result is missing, if its dtype has one."""
    if (nan := nan_of(result.dtype)) is not None:
        np.copyto(result, nan, where=missing)
    return nan is not None


def _cannot_show_missing(dtype: np.dtype[Any]) -> ValueError:
    return ValueError(
        f"some results are masked or null, which a plain output of {dtype} cannot show; pass a "
        "masked array, or one of floats"
    )


def _as_array_for(out: Any, result: Any) -> Any:
    """A new result as an array that `out` can take, unless that would alter its values."""
    found, converted = unpack(result), np.asanyarray(result)
    if not isinstance(found, Container) or found.mask is None:
        return converted
    if found.is_masked:
        if _has_mask(out):
            return converted
        data = np.ma.getdata(converted)
        if not _show_by_nan(np.asarray(data), found.mask):
            raise _cannot_show_missing(data.dtype)
        return data
    if found.keys_are_values and _has_mask(out) and out.dtype == found.keys.dtype:
        return np.ma.MaskedArray(found.keys, found.mask)
    if loss_of(found, converted) == "be rounded":
        raise ValueError("out would round these integers; pass a masked array of their dtype")
    return converted


def _side_by_side(columns: tuple[Any, ...]) -> NDArray[Any]:
    """The results of a table's columns along a last axis: as objects, if no dtype is exact."""
    arrays = [np.asarray(it) for it in columns]
    kinds = {it.dtype.kind for it in arrays}
    if len({it.dtype for it in arrays}) == 1 or kinds <= set("biuf"):
        joined = np.stack(arrays, -1)
        if not any(
            loss_of(Container(it.ravel()), joined[..., i].ravel()) for i, it in enumerate(arrays)
        ):
            return joined
    joined = np.empty((*arrays[0].shape, len(arrays)), object)
    for i, array in enumerate(arrays):  # A cast would turn times in nanoseconds into integers.
        joined[..., i] = np.fromiter(array.flat, object, array.size).reshape(array.shape)
    return joined


def _deliver(result: NDArray[Any], out: Any) -> Any:
    """Write a result to `out`, which takes its mask, or has it converted to its own unit."""
    if not isinstance(out, np.ma.MaskedArray) or not out.hardmask:
        return cast_into(out, result)
    try:
        return cast_into(out.soften_mask(), result)  # A hard mask would keep what it hides.
    finally:
        out.harden_mask()
