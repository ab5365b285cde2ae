"""An array in a pool, for devices and programs that have no framework."""

from __future__ import annotations

import math
from typing import Any

from . import _native, _values
from ._devices import Device, find_device, host_device

# DLPack's device types.
CPU, CUDA, CUDA_HOST, OPENCL, CUDA_MANAGED, OTHER = 1, 2, 3, 4, 13, 12


def device_at(place: tuple[int, int]) -> Device:
    kind, ordinal = place
    if kind in (CPU, CUDA_HOST):
        return host_device()
    if kind in (CUDA, CUDA_MANAGED):
        return find_device("cuda", ordinal)
    raise BufferError(f"arrays on DLPack's device type {int(kind)} are not supported")


def _nest(items: list[complex], shape: tuple[int, ...]) -> Any:
    if len(shape) < 2:
        return items if shape else items[0]
    step = math.prod(shape[1:])
    return [_nest(items[row * step : (row + 1) * step], shape[1:]) for row in range(shape[0])]


def copy_to(device: Device, source: _native.Buffer, home: Device, queue: _native.Queue) -> Array:
    """`source` is on `home`, and ready for work on `queue`."""
    target = _native.allocate(device._own_queue(), source.shape, source.dtype)
    if home._on_host:
        _native.copy(device._own_queue(), source, target)
    elif device._on_host:
        _native.copy(queue, source, target)
    else:
        _native.upload(device._own_queue(), target, _native.download(queue, source))
    return Array(target, device)


class Array:
    """An array in C order, from `to_device` or an algorithm. No work on it is ever pending."""

    __slots__ = ("_buffer", "device")

    def __init__(self, buffer: _native.Buffer, device: Device) -> None:
        self._buffer = buffer
        self.device = device

    @property
    def shape(self) -> tuple[int, ...]:
        return self._buffer.shape

    @property
    def dtype(self) -> str:
        return self._buffer.dtype

    @property
    def address(self) -> int:
        """Of the first item, in the device's memory."""
        return self._buffer.address

    def tolist(self) -> Any:
        """Nested lists of Python numbers, or one number for an array of no dimensions."""
        content = _native.download(self.device._own_queue(), self._buffer)
        return _nest(_values.unpack(self.dtype, content), self.shape)

    def __dlpack_device__(self) -> tuple[int, int]:
        kind = {"native_cpu": CPU, "cuda": CUDA, "opencl": OPENCL}.get(self.device.adapter, OTHER)
        return kind, self.device.ordinal

    def __dlpack__(
        self,
        *,
        stream: object = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> object:
        home = self.__dlpack_device__()
        place = dl_device or home
        if place[0] not in (CPU, CUDA):
            raise BufferError("DLPack takes only CPU and CUDA memory from here; use to_device")
        moves = tuple(place) != home
        if moves and copy is False:
            raise BufferError("the array is on another device, and a copy is forbidden")
        lent = self
        if copy or moves:
            lent = copy_to(device_at(place), self._buffer, self.device, self.device._own_queue())
        versioned = max_version is not None and max_version[0] >= 1
        return _native.lend(lent._buffer, place, versioned, lent is not self)

    def __repr__(self) -> str:
        return f"<mc_runtime.Array {self.dtype}{list(self.shape)} on {self.device!r}>"
