"""Reads columns that lie in memory as Arrow prescribes, without pyarrow and without a copy.

See arrow.apache.org/docs/format/CDataInterface.html and CStreamInterface.html for the structures.
"""

import ctypes
from ctypes import CFUNCTYPE, POINTER, PYFUNCTYPE, c_char_p, c_int, c_int64, c_void_p, py_object
from types import SimpleNamespace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .container import Mask


def read_buffer(buffer: Any, dtype: np.dtype[Any], offset: int, length: int) -> NDArray[Any]:
    """A column's part of a buffer, which its slices share. Booleans take one bit each."""
    if dtype.kind != "b":
        return np.frombuffer(buffer, dtype, length, offset * dtype.itemsize)
    first, skipped = divmod(offset, 8)
    packed = np.frombuffer(buffer, np.uint8)[first:]
    return np.unpackbits(packed, count=skipped + length, bitorder="little")[skipped:].view(bool)


def read_nulls(validity: Any, offset: int, length: int) -> NDArray[np.bool_]:
    """The mask of a column, from the bitmap of its elements that are present."""
    return read_buffer(~np.frombuffer(validity, np.uint8), np.dtype(bool), offset, length)


class _ArrowArray(ctypes.Structure):
    """Its producer keeps the buffers for as long as this lives."""

    _fields_ = [
        ("length", c_int64),
        ("null_count", c_int64),
        ("offset", c_int64),
        ("n_buffers", c_int64),
        ("n_children", c_int64),
        ("buffers", POINTER(c_void_p)),
        ("children", c_void_p),
        ("dictionary", c_void_p),
        ("release", CFUNCTYPE(None, c_void_p)),
        ("private_data", c_void_p),
    ]

    def buffer(self, position: int, bits_each: int) -> NDArray[np.uint8]:
        size = ((self.offset + self.length) * bits_each + 7) // 8
        data = self.buffers[position], True
        interface = {"version": 3, "data": data, "typestr": "u1", "shape": (size,)}
        return np.asarray(SimpleNamespace(__array_interface__=interface, owner=self))

    def __del__(self, reference_to: Any = ctypes.byref) -> None:  # Modules may be gone at exit.
        if self.release:
            self.release(reference_to(self))


class _ArrowArrayStream(ctypes.Structure):
    """The start of that structure. Its capsule releases it."""

    _fields_ = [("get_schema", c_void_p), ("get_next", CFUNCTYPE(c_int, c_void_p, c_void_p))]


_pointer_in = PYFUNCTYPE(c_void_p, py_object, c_char_p)(("PyCapsule_GetPointer", ctypes.pythonapi))


def read_stream(column: Any, dtype: np.dtype[Any]) -> tuple[NDArray[Any], Mask]:
    """The numbers and the mask of a column that has ``__arrow_c_stream__``, and one chunk."""
    capsule, array = column.__arrow_c_stream__(), _ArrowArray()
    stream = _pointer_in(capsule, b"arrow_array_stream")
    status = _ArrowArrayStream.from_address(stream).get_next(stream, ctypes.byref(array))
    if status or array.length != len(column) or array.n_buffers != 2:
        raise BufferError(f"this {type(column).__name__} does not export one array of {dtype}")
    place = array.offset, array.length
    data = array.buffer(1, 1 if dtype.kind == "b" else 8 * dtype.itemsize)
    mask = read_nulls(array.buffer(0, 1), *place) if array.buffers[0] else None
    return read_buffer(data, dtype, *place), mask
