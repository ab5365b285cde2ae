"""Where a call takes place: its device, its queue, and the library that its results are for."""

from __future__ import annotations

from typing import Any, Protocol, TypeVar

from ._array import Array
from ._devices import Device
from ._frameworks import framework_of
from ._native import Buffer, begin, copy_to


class DLPackArray(Protocol):
    """An array of NumPy, PyTorch, CuPy or any other library that has DLPack."""

    # Not __dlpack__ itself, which NumPy's annotations deny to arrays of bool.
    def __dlpack_device__(self) -> tuple[Any, int]: ...


ArrayT = TypeVar("ArrayT", bound=DLPackArray)
ValuesT = TypeVar("ValuesT", bound=DLPackArray)


class Site:
    """The first array decides. The extension's Call comes here for all but ndarrays and Arrays."""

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

    def writable(self, array: DLPackArray, role: str) -> Buffer:
        framework = self._framework_of(array)
        buffer: Buffer = framework.borrow(array, self.queue)
        if not framework.claim_for_writing(array, buffer):
            raise ValueError(f"{role} is read-only")
        return buffer

    def output(self, shape: tuple[int, ...], dtype: str) -> tuple[Any, Buffer]:
        """A new array, and its memory."""
        array = self.framework.empty(self.device, shape, dtype)
        return array, self.framework.borrow(array, self.queue)

    def result(self, array: Any) -> Any:
        return self.framework.deliver(array, self.first)

    def first_rows(self, array: Any, length: int) -> Any:
        if length != array.shape[0]:
            array = self.framework.shorten(array, length)
        return self.framework.deliver(array, self.first)


def to_device(array: DLPackArray, device: Device) -> Array:
    """A copy of the array in the device's pool."""
    if not isinstance(device, Device):
        raise TypeError(f"device is a Device, as find_device gives, not {device!r}")
    call = begin(array)
    return copy_to(device, call.read(array), call.queue)
