"""Devices. The first call here starts the adapters that MC_ADAPTERS selects."""

from __future__ import annotations

import functools
import os
import threading
from enum import IntEnum
from typing import Literal

from . import _native
from ._pool import Pool

# The host's memory is everybody's, so its pool does not keep the scratch of the largest sort ever.
_HOST_KEEPS_BYTES = 256 << 20


class _Key(IntEnum):
    TYPE = 0
    ORDINAL = 1
    COMPUTE_UNITS = 2
    PAGE_BYTES = 6
    TOTAL_BYTES = 7
    FREE_BYTES = 8


class _ThreadQueue(threading.local):
    def __init__(self, device: _native.DeviceHandle) -> None:
        self.queue = _native.Queue(device)


class Device:
    """One device of one adapter. Get it from `devices`, `default_device` or `find_device`."""

    def __init__(self, handle: _native.DeviceHandle) -> None:
        self._handle = handle
        self.adapter, self.name = _native.device_names(handle)
        self.ordinal = _native.device_get(handle, _Key.ORDINAL)
        self.pool = Pool(_native.pool_default(handle))
        self._on_host = self.adapter == "native_cpu"
        if self._on_host:
            self.pool.release_threshold = _HOST_KEEPS_BYTES
            self._threads = _ThreadQueue(handle)

    @property
    def type(self) -> Literal["cpu", "gpu", "other"]:
        return ("cpu", "gpu", "other")[_native.device_get(self._handle, _Key.TYPE)]

    @property
    def compute_units(self) -> int:
        """Multiprocessors, or worker threads."""
        return _native.device_get(self._handle, _Key.COMPUTE_UNITS)

    @property
    def total_bytes(self) -> int:
        return _native.device_get(self._handle, _Key.TOTAL_BYTES)

    @property
    def free_bytes(self) -> int:
        """Raises UnsupportedError on OpenCL, which does not tell."""
        return _native.device_get(self._handle, _Key.FREE_BYTES)

    def _grows_by_pages(self) -> bool:
        chunks = os.environ.get("MC_POOL_GROWTH", "").lower() == "chunks"
        return not chunks and _native.device_get(self._handle, _Key.PAGE_BYTES) != 0

    @functools.cached_property
    def _shared_queue(self) -> _native.Queue:
        # Threads that come here together must all get the same one.
        queue: _native.Queue = vars(self).setdefault("_shared_queue", _native.Queue(self._handle))
        return queue

    def _own_queue(self) -> _native.Queue:
        # A CPU queue runs one call at a time, while on OpenCL queues may not share memory at once.
        return self._threads.queue if self._on_host else self._shared_queue

    def __reduce__(self) -> tuple[object, ...]:
        return find_device, (self.adapter, self.ordinal)

    def __repr__(self) -> str:
        return f"<mc_runtime.Device {self.adapter}:{self.ordinal} {self.name!r}>"


_known: dict[int, Device] = {}


def _device(handle: _native.DeviceHandle) -> Device:
    return _known.get(handle) or _known.setdefault(handle, Device(handle))


def devices() -> list[Device]:
    """The selected devices, best first."""
    return [_device(handle) for handle in _native.device_list()]


def default_device() -> Device:
    """A CUDA GPU, else an OpenCL GPU, else the native CPU, unless MC_ADAPTERS says otherwise."""
    return _device(_native.device_default())


@functools.cache
def _find(adapter: str, ordinal: int) -> Device:
    return _device(_native.device_find(adapter, ordinal))


def find_device(adapter: str, ordinal: int = 0) -> Device:
    """The device of "cuda", "opencl" or "native_cpu" with that ordinal."""
    if ordinal < 0:
        raise ValueError(f"an ordinal is not negative, as {ordinal} is")
    return _find(adapter, ordinal)


@functools.cache
def host_device() -> Device:
    return _find("native_cpu", 0)
