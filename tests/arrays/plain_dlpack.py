"""A DLPack producer and consumer in ctypes, which share no code with gpusort's."""

import ctypes as c

import numpy as np

CODES = {"i": 0, "u": 1, "f": 2, "V": 4, "c": 5, "b": 6}
NAMES = {False: b"dltensor", True: b"dltensor_versioned"}
USED_NAMES = {False: b"used_dltensor", True: b"used_dltensor_versioned"}
Deleter = c.CFUNCTYPE(None, c.c_void_p)  # Called without the GIL.


class Tensor(c.Structure):
    _fields_ = (
        ("data", c.c_uint64),
        ("device", c.c_int32 * 2),
        ("ndim", c.c_int32),
        ("code", c.c_uint8),
        ("bits", c.c_uint8),
        ("lanes", c.c_uint16),
        ("shape", c.POINTER(c.c_int64)),
        ("strides", c.POINTER(c.c_int64)),
        ("byte_offset", c.c_uint64),
    )


class Unversioned(c.Structure):
    _fields_ = (("tensor", Tensor), ("context", c.c_void_p), ("deleter", Deleter))


class Versioned(c.Structure):
    _fields_ = (
        ("version", c.c_uint32 * 2),
        ("context", c.c_void_p),
        ("deleter", Deleter),
        ("flags", c.c_uint64),
        ("tensor", Tensor),
    )


def api(name, result, *arguments):
    return c.PYFUNCTYPE(result, *arguments)((f"PyCapsule_{name}", c.pythonapi))


new_capsule = api("New", c.py_object, c.c_void_p, c.c_char_p, c.c_void_p)
name_of = api("GetName", c.c_char_p, c.py_object)
pointer_of = api("GetPointer", c.c_void_p, c.py_object, c.c_char_p)
rename = api("SetName", c.c_int, c.py_object, c.c_char_p)


class Producer:
    """Offers an ndarray through DLPack alone. `changes` replace fields of the tensor."""

    def __init__(self, a, device=(1, 0), major=1, flags=0, **changes):
        self.a, self.place, self.major, self.flags, self.changes = a, device, major, flags, changes
        self.streams, self.loans, self.deletions = [], [], 0
        self.deleter = Deleter(self._count)

    def _count(self, _):
        self.deletions += 1

    def __dlpack_device__(self):
        return self.place

    def __dlpack__(self, stream=None, **options):
        if options and not self.major:
            raise TypeError("unexpected keyword argument 'max_version'")
        a, numbers = self.a, c.c_int64 * self.a.ndim
        strides = None if a.flags.c_contiguous else numbers(*(it // a.itemsize for it in a.strides))
        dtype = CODES[a.dtype.kind], 8 * a.itemsize, 1
        layout = numbers(*a.shape), strides
        tensor = Tensor(a.ctypes.data - 24, self.place, a.ndim, *dtype, *layout, 24)
        for field, value in self.changes.items():
            setattr(tensor, field, value)
        if options:
            managed = Versioned((self.major, 0), None, self.deleter, self.flags, tensor)
        else:
            managed = Unversioned(tensor, None, self.deleter)
        self.streams.append(stream)
        self.loans.append(managed)
        return new_capsule(c.addressof(managed), NAMES[bool(options)], None)


class Consumer:
    """Takes a capsule over, and views its memory as `array`."""

    def __init__(self, capsule, dtype):
        name = name_of(capsule)
        self.is_versioned = name == NAMES[True]
        kind = Versioned if self.is_versioned else Unversioned
        self.managed = kind.from_address(pointer_of(capsule, name))
        rename(capsule, USED_NAMES[self.is_versioned])
        self.tensor = tensor = self.managed.tensor
        dtype, shape = np.dtype(dtype), tensor.shape[: tensor.ndim]
        assert (tensor.code, tensor.bits, tensor.lanes) == (
            CODES[dtype.kind],
            8 * dtype.itemsize,
            1,
        )
        memory = (c.c_char * (int(np.prod(shape)) * dtype.itemsize)).from_address(tensor.data)
        strides = [it * dtype.itemsize for it in tensor.strides[: tensor.ndim]]
        self.array = np.ndarray(shape, dtype, memory, tensor.byte_offset, strides)

    def delete(self):
        self.managed.deleter(c.addressof(self.managed))
