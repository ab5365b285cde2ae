"""CuPy's arrays from the pools.

CuPy's C hooks have no stream and cannot fail, so the allocator is a Python function instead.
"""

from __future__ import annotations

import collections
import gc
import importlib
import sys
import threading
from typing import Any

from . import _native
from ._devices import Device, find_device
from ._errors import OutOfMemoryError

_PER_THREAD_STREAM = 2
_MISSES_PER_ALLOCATION = 4  # bounds the time spent on asking after events that are not ready

# Blocks that CuPy has dropped while other streams may use them, each with the events that end
# those uses. Holding a block back stalls no stream. Destructors append at any moment, so the
# deque's own atomic operations stand in for a lock.
_held: collections.deque[tuple[_native.Buffer, list[Any]]] = collections.deque()


class _Block:
    """The owner of an array's memory, which goes back on the stream that allocated it."""

    __slots__ = ("buffer", "cuda", "ordinal", "others", "stream", "thread")

    def __init__(self, cuda: Any, ordinal: int, stream: Any, buffer: _native.Buffer) -> None:
        self.cuda = cuda
        self.ordinal = ordinal
        self.stream = stream
        self.buffer = buffer
        self.thread = threading.current_thread() if stream.ptr == _PER_THREAD_STREAM else None
        self.others: list[Any] = []

    def use_on(self, stream: Any) -> None:
        # Only its own thread can name a per-thread stream, but the legacy stream follows them all.
        if stream.ptr == _PER_THREAD_STREAM:
            stream = self.cuda.Stream.null
        if not any(stream is other for other in self.others):
            self.others.append(stream)

    def _mark(self, stream: Any) -> Any:
        with self.cuda.Device(stream.device_id if stream.device_id >= 0 else self.ordinal):
            return stream.record(self.cuda.Event(disable_timing=True))

    def __del__(self, is_finalizing: Any = sys.is_finalizing) -> None:
        if is_finalizing():
            return
        current = self.cuda.get_current_stream(self.ordinal)
        if self.thread and self.thread is not threading.current_thread():
            self.use_on(self.stream)
        if current.ptr != self.stream.ptr:
            self.use_on(current)
        if self.others and (events := [self._mark(s) for s in self.others if not _is_captured(s)]):
            _held.append((self.buffer, events))


def _is_captured(stream: Any) -> bool:
    return bool(stream.ptr and stream.is_capturing())


def _release_held(wait: bool) -> None:
    misses = 0
    for _ in range(len(_held)):
        try:
            buffer, events = _held.popleft()
        except IndexError:
            return
        if wait:
            for event in events:
                event.synchronize()
        elif not all(event.done for event in events):
            _held.append((buffer, events))
            misses += 1
            if misses == _MISSES_PER_ALLOCATION:
                return


class _Allocator:
    def __init__(self, cupy: Any) -> None:
        self._cupy = cupy
        self._cuda = cupy.cuda

    def __call__(self, size: int) -> Any:
        cuda = self._cuda
        ordinal = cuda.runtime.getDevice()
        stream = cuda.get_current_stream(ordinal)
        if _held and not _is_captured(stream):
            _release_held(wait=False)
        device = find_device("cuda", ordinal)
        queue = _native.Queue(device._handle, stream.ptr, stream)
        try:
            buffer = _native.allocate(queue, (size,), "uint8")
        except OutOfMemoryError:
            buffer = self._try_again(device, queue, stream, size)
        block = _Block(cuda, ordinal, stream, buffer)
        return cuda.MemoryPointer(cuda.UnownedMemory(buffer.address, size, block, ordinal), 0)

    def _try_again(
        self, device: Device, queue: _native.Queue, stream: Any, size: int
    ) -> _native.Buffer:
        gc.collect()
        if not _is_captured(stream):
            _release_held(wait=True)
            self._cupy.get_default_memory_pool().free_all_blocks()
        try:
            return _native.allocate(queue, (size,), "uint8")
        except OutOfMemoryError as error:
            total, limit = device.pool.stats().reserved_bytes, device.pool.limit or 0
            raise self._cuda.memory.OutOfMemoryError(size, total, limit) from error


def use_in_cupy() -> None:
    """Makes CuPy take new arrays from each device's `pool`, in the order of its current stream."""
    cupy = importlib.import_module("cupy")
    find_device("cuda")  # an error is clearer now than in the first allocation
    cupy.cuda.set_allocator(_Allocator(cupy))


def record_stream(array: Any, stream: Any) -> None:
    """Says that a CuPy array is also in use on `stream`, as `Tensor.record_stream` does.

    Its memory is not reused before the work queued there by the time it is dropped has finished.
    """
    block = getattr(array.data.mem, "_owner", None)
    if not isinstance(block, _Block):
        raise TypeError("the array was not allocated under use_in_cupy()")
    block.use_on(stream)
