"""An array in a pool, for devices and programs that have no framework."""

from __future__ import annotations

import importlib
import math
from typing import Any

from . import _native, _values
from ._devices import Device, find_device, host_device

# DLPack's device types.
CPU, CUDA, CUDA_HOST, OPENCL, CUDA_MANAGED, OTHER = 1, 2, 3, 4, 13, 12
_TYPES = {"native_cpu": CPU, "cuda": CUDA, "opencl": OPENCL}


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


class Array:
    """An array in C order, from `to_device` or an algorithm. No work on it is ever pending."""

    __slots__ = ("_buffer", "_device")

    def __init__(self, buffer: _native.Buffer, device: Device) -> None:
        self._buffer = buffer
        self._device = device

    @property
    def device(self) -> Device:
        return self._device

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
        content = _native.download(self._device._own_queue(), self._buffer)
        return _nest(_values.unpack(self.dtype, content), self.shape)

    def __array__(self, dtype: object = None, copy: bool | None = None) -> Any:
        """For `np.asarray`: the same memory on the native CPU, and a copy from other devices."""
        near = self
        if not self._device._on_host:
            if copy is False:
                raise ValueError("the array is on another device, and a copy is forbidden")
            near = _native.copy_to(host_device(), self._buffer, self._device._own_queue())
        numpy = importlib.import_module("numpy")
        view = numpy.from_dlpack(near)
        return numpy.array(view, dtype) if copy and near is self else view

    def __dlpack_device__(self) -> tuple[int, int]:
        kind = _TYPES.get(self._device.adapter, OTHER)
        return kind, self._device.ordinal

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
            lent = _native.copy_to(device_at(place), self._buffer, self._device._own_queue())
        versioned = max_version is not None and max_version[0] >= 1
        return _native.lend(lent._buffer, place, versioned, lent is not self)

    def __repr__(self) -> str:
        return f"<mc_runtime.Array {self.dtype}{list(self.shape)} on {self._device!r}>"


_native.meet_array(Array)
