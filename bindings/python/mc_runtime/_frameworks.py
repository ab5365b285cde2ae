"""What differs between the libraries that arrays come from.

NumPy, PyTorch and CuPy allocate their own results, and work goes on their current stream. So a call
is ordered, and its results live, as one of their own operations. None is imported from here: an
array shows that its library is loaded.
"""

from __future__ import annotations

import functools
import sys
from typing import Any

from . import _native
from ._array import Array, device_at
from ._devices import Device, find_device, host_device
from ._native import Buffer, Queue
from ._numpy import numpy_api


class Framework:
    """Any producer of DLPack. Its stream and its allocator are unknown, so calls are waited for."""

    def device_of(self, array: Any) -> Device:
        return array.device if isinstance(array, Array) else device_at(array.__dlpack_device__())

    def queue_for(self, device: Device) -> Queue:
        return device._own_queue()

    def borrow(self, array: Any, queue: Queue) -> Buffer:
        """Raises BufferError for a layout that the library cannot read."""
        if isinstance(array, Array):
            return array._buffer
        stream = queue.stream or None
        try:
            capsule = array.__dlpack__(stream=stream, max_version=(1, 0))
        except TypeError:
            capsule = array.__dlpack__(stream=stream)
        return _native.borrow(capsule)

    def compact(self, array: Any) -> Any:
        """A copy that can be borrowed, or None."""
        return None

    def claim_for_writing(self, array: Any, buffer: Buffer) -> bool:
        return not buffer.read_only

    def empty(self, device: Device, shape: tuple[int, ...], dtype: str) -> Any:
        return Array(_native.allocate(device._own_queue(), shape, dtype), device)

    def shorten(self, array: Any, length: int) -> Any:
        """The first rows of a result of `empty`, which must not keep the rest's memory."""
        return _native.copy_to(array.device, array._buffer, array.device._own_queue(), length)

    def deliver(self, array: Any, like: Any) -> Any:
        """A finished result, as the caller gets it."""
        if hasattr(like, "__array_namespace__"):
            return like.__array_namespace__().from_dlpack(array)
        return array


class _NumPy(Framework):
    def __init__(self, numpy: Any) -> None:
        self._numpy = numpy
        self._dtype = functools.cache(numpy.dtype)
        self._versioned = numpy.lib.NumpyVersion(numpy.__version__) >= "2.1.0"
        _native.meet_numpy(numpy_api())

    def device_of(self, array: Any) -> Device:
        return host_device()

    def borrow(self, array: Any, queue: Queue) -> Buffer:
        if not hasattr(array, "__dlpack__"):
            raise BufferError("a NumPy scalar has no memory to lend")
        if self._versioned:
            return _native.borrow(array.__dlpack__(max_version=(1, 0)))
        return _native.borrow(array.__dlpack__())

    def compact(self, array: Any) -> Any:
        if array.dtype.kind not in "biufc":
            raise TypeError(f"the type {array.dtype} is not supported")
        return self._numpy.array(array, array.dtype.newbyteorder("="), order="C")

    def claim_for_writing(self, array: Any, buffer: Buffer) -> bool:
        return bool(array.flags.writeable)

    def empty(self, device: Device, shape: tuple[int, ...], dtype: str) -> Any:
        return self._numpy.empty(shape, self._dtype(dtype))

    def shorten(self, array: Any, length: int) -> Any:
        array.resize((length, *array.shape[1:]), refcheck=False)
        return array

    def deliver(self, array: Any, like: Any) -> Any:
        return array if array.ndim else array[()]


class _Torch(Framework):
    def __init__(self, torch: Any) -> None:
        self._torch = torch

    def device_of(self, array: Any) -> Device:
        if array.is_cpu:
            return host_device()
        if array.is_cuda and not self._torch.version.hip:
            return find_device("cuda", array.get_device())
        raise BufferError(f"tensors on {array.device} are not supported")

    def queue_for(self, device: Device) -> Queue:
        if device._on_host:
            return device._own_queue()
        return Queue(device._handle, self._torch.cuda.current_stream(device.ordinal).cuda_stream)

    def borrow(self, array: Any, queue: Queue) -> Buffer:
        if array.requires_grad and self._torch.is_grad_enabled():
            raise ValueError("the algorithms have no gradient; pass tensor.detach()")
        if array.layout != self._torch.strided or array.is_nested:
            raise TypeError("sparse and nested tensors are not supported")
        if array.is_neg() or array.is_conj():
            raise BufferError("the tensor has a change of sign pending")
        return _native.borrow(self._torch.to_dlpack(array))

    def compact(self, array: Any) -> Any:
        return array.clone(memory_format=self._torch.contiguous_format)

    def claim_for_writing(self, array: Any, buffer: Buffer) -> bool:
        # Autograd must learn that a tensor which it may have saved has changed.
        if not array.is_inference():
            self._torch.autograd.graph.increment_version(array)
        return True

    def empty(self, device: Device, shape: tuple[int, ...], dtype: str) -> Any:
        place = "cpu" if device._on_host else f"cuda:{device.ordinal}"
        return self._torch.empty(shape, dtype=getattr(self._torch, dtype), device=place)

    def shorten(self, array: Any, length: int) -> Any:
        return array[:length].clone()

    def deliver(self, array: Any, like: Any) -> Any:
        return array


class _CuPy(Framework):
    def __init__(self, cupy: Any) -> None:
        self._cupy = cupy

    def device_of(self, array: Any) -> Device:
        return device_at(array.__dlpack_device__())

    def queue_for(self, device: Device) -> Queue:
        stream = self._cupy.cuda.get_current_stream(device.ordinal)
        return Queue(device._handle, stream.ptr, stream)

    def borrow(self, array: Any, queue: Queue) -> Buffer:
        # CuPy rounds such strides, as of a field of a record, down to whole items.
        if not array.flags.c_contiguous:
            raise BufferError("the array is not contiguous in C order")
        return _native.borrow(array.__dlpack__(stream=-1))

    def compact(self, array: Any) -> Any:
        with array.device:
            return array.copy(order="C")

    def claim_for_writing(self, array: Any, buffer: Buffer) -> bool:
        return True

    def empty(self, device: Device, shape: tuple[int, ...], dtype: str) -> Any:
        with self._cupy.cuda.Device(device.ordinal):
            return self._cupy.empty(shape, dtype)

    def shorten(self, array: Any, length: int) -> Any:
        # CuPy's own copy would compile a kernel for each type.
        with array.device:
            short = self._cupy.empty((length, *array.shape[1:]), array.dtype)
        queue = self.queue_for(self.device_of(array))
        _native.copy(queue, self.borrow(array, queue), self.borrow(short, queue))
        return short

    def deliver(self, array: Any, like: Any) -> Any:
        return array


_KNOWN = (
    ("numpy", "ndarray", _NumPy),
    ("numpy", "generic", _NumPy),
    ("torch", "Tensor", _Torch),
    ("cupy", "ndarray", _CuPy),
)


def _is_a(kind: type, module: str, name: str) -> bool:
    return issubclass(kind, getattr(sys.modules.get(module), name, ()))


@functools.cache
def framework_of(kind: type) -> Framework:
    if _is_a(kind, "numpy.ma", "MaskedArray"):
        raise TypeError(
            "DLPack would drop the mask of a masked array; use compressed() or filled()"
        )
    for module, name, framework in _KNOWN:
        if _is_a(kind, module, name):
            return framework(sys.modules[module])
    if not hasattr(kind, "__dlpack__"):
        raise TypeError(f"an array with __dlpack__ is needed, not {kind.__name__}")
    return Framework()
