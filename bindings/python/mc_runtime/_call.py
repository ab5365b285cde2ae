"""The arrays of one call: where they are, how they are read, and where results go."""

from __future__ import annotations

from typing import Any, Protocol, TypeVar

from . import _native, _values
from ._array import Array, copy_to
from ._devices import Device
from ._frameworks import framework_of
from ._native import Buffer


class DLPackArray(Protocol):
    """An array of NumPy, PyTorch, CuPy or any other library that has DLPack."""

    # Not __dlpack__ itself, which NumPy's annotations deny to arrays of bool.
    def __dlpack_device__(self) -> tuple[Any, int]: ...


ArrayT = TypeVar("ArrayT", bound=DLPackArray)
ValuesT = TypeVar("ValuesT", bound=DLPackArray)


class Call:
    """The first array decides the device, the queue and the framework of the results."""

    __slots__ = ("device", "first", "framework", "queue")

    def __init__(self, first: DLPackArray) -> None:
        self.first = first
        self.framework = framework = framework_of(type(first))
        self.device = device = framework.device_of(first)
        self.queue = framework.queue_for(device)

    def _framework_of(self, array: DLPackArray) -> Any:
        framework = framework_of(type(array))
        device = framework.device_of(array)
        if device is not self.device:
            raise ValueError(f"one array is on {self.device!r}, and another on {device!r}")
        if type(framework) is not type(self.framework) and not device._on_host:
            raise TypeError(
                "arrays on a GPU must come from one library, whose stream orders the work; "
                "convert with its from_dlpack"
            )
        return framework

    def read(self, array: DLPackArray) -> Buffer:
        """An input of any shape and type, copied first if its layout needs that."""
        framework = self.framework if array is self.first else self._framework_of(array)
        try:
            return framework.borrow(array, self.queue)
        except BufferError:
            copy = framework.compact(array)
            if copy is None:
                raise
        return framework.borrow(copy, self.queue)

    def read_optional(self, array: DLPackArray | None) -> Buffer | None:
        return None if array is None else self.read(array)

    def numbers(self, array: DLPackArray) -> Buffer:
        """An input of any shape to compute with."""
        buffer = self.read(array)
        if buffer.dtype not in _values.FORMATS:
            raise TypeError(f"{buffer.dtype} can be moved, but not computed with")
        return buffer

    def vector(self, array: DLPackArray, length: int | None = None) -> Buffer:
        """An input of one dimension to compute with."""
        buffer = self.numbers(array)
        if buffer.ndim != 1:
            raise ValueError(f"an array of one dimension is needed, not of shape {buffer.shape}")
        if length is not None and buffer.size != length:
            raise ValueError(f"an array of {length} items is needed, not of {buffer.size}")
        return buffer

    def rows(self, array: DLPackArray, length: int) -> Buffer:
        """An input whose rows are only moved."""
        buffer = self.read(array)
        if buffer.shape[:1] != (length,):
            raise ValueError(f"an array of {length} rows is needed, not of shape {buffer.shape}")
        return buffer

    def offsets(self, array: DLPackArray, length: int) -> Buffer:
        buffer = self.vector(array)
        if buffer.dtype not in ("int64", "uint64"):
            raise TypeError(f"offsets are int64 or uint64, not {buffer.dtype}")
        if not buffer.size:
            raise ValueError("offsets has one item more than there are segments, so at least one")
        # On a GPU, looking would mean waiting. Bad offsets touch nothing outside the arrays there.
        if self.device._on_host and not _native.rises_within(buffer, length):
            raise ValueError(f"offsets must not fall, and must lie from 0 to {length}")
        return buffer

    def writable(self, array: DLPackArray) -> Buffer:
        framework = self._framework_of(array)
        buffer: Buffer = framework.borrow(array, self.queue)
        if not framework.claim_for_writing(array, buffer):
            raise ValueError("the output array is read-only")
        return buffer

    def output(
        self, shape: tuple[int, ...], dtype: str, out: DLPackArray | None = None
    ) -> tuple[Any, Buffer]:
        """The caller's `out` or a new array, and its memory."""
        if out is None:
            array = self.framework.empty(self.device, shape, dtype)
            return array, self.framework.borrow(array, self.queue)
        buffer = self.writable(out)
        if (buffer.shape, buffer.dtype) != (shape, dtype):
            raise ValueError(
                f"out must be {dtype} of shape {shape}, not {buffer.dtype} of shape {buffer.shape}"
            )
        return out, buffer

    def result(self, array: Any, out: DLPackArray | None = None) -> Any:
        return self.framework.deliver(array, self.first) if out is None else out

    def first_rows(self, array: Any, length: int) -> Any:
        if length != array.shape[0]:
            array = self.framework.shorten(array, length)
        return self.framework.deliver(array, self.first)


def to_device(array: DLPackArray, device: Device) -> Array:
    """A copy of the array in the device's pool."""
    call = Call(array)
    return copy_to(device, call.read(array), call.device, call.queue)
