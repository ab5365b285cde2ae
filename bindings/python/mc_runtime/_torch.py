"""PyTorch's CUDA tensors from the pools."""

from __future__ import annotations

import ctypes
import functools
import importlib
from typing import Any

from . import _native
from ._devices import find_device
from ._errors import UnsupportedError

# The other four hooks only announce start-up, a capture's begin and end, and a graph's release, and
# PyTorch skips those that are unset. The pools start on first use, and learn of graphs from the
# driver, also of those that PyTorch did not capture.
_HOOKS = {
    "set_record_stream_fn": "mc_torch_record_stream",
    "set_reset_fn": "mc_torch_empty_cache",
    "set_memory_fraction_fn": "mc_torch_set_fraction",
    "set_base_alloc_fn": "mc_torch_base",
}


def _import_torch() -> Any:
    torch = importlib.import_module("torch")
    if not torch.version.cuda:
        raise UnsupportedError("this PyTorch is not built for CUDA")
    find_device("cuda")  # an error is clearer now than in the first allocation
    return torch


@functools.cache
def use_in_torch() -> None:
    """Replaces PyTorch's CUDA allocator with each device's `pool`, for the rest of the process.

    Call it before PyTorch first uses CUDA. PyTorch then has no `cudnn.benchmark`, memory statistics
    or sharing between processes; `torch_mem_pool` keeps more.
    """
    torch = _import_torch()
    if missing := _native.find_c10():
        raise UnsupportedError(f"PyTorch {torch.__version__} lacks {missing}; use torch_mem_pool()")
    if torch.cuda.is_initialized():
        raise RuntimeError("PyTorch already uses CUDA: call this earlier, or use torch_mem_pool()")
    memory = torch.cuda.memory
    allocator = memory.CUDAPluggableAllocator(_native.__file__, "mc_torch_alloc", "mc_torch_free")
    library = ctypes.CDLL(_native.__file__)
    for setter, function in _HOOKS.items():
        address = ctypes.cast(library[function], ctypes.c_void_p).value
        getattr(allocator.allocator(), setter)(address)
    memory.change_current_allocator(allocator)


@functools.cache
def _segment_allocator() -> Any:
    allocator = _import_torch().cuda.memory.CUDAPluggableAllocator(
        _native.__file__, "mc_torch_segment_alloc", "mc_torch_segment_free"
    )
    # Some releases keep a bare pointer to it, and tensors may be freed as late as shutdown.
    ctypes.pythonapi.Py_IncRef(ctypes.py_object(allocator))
    return allocator.allocator()


def torch_mem_pool(**options: Any) -> Any:
    """A `torch.cuda.MemPool` whose segments come from the current device's `pool`.

    Use it with `torch.cuda.use_mem_pool`. PyTorch's own allocator divides the segments, so its
    features keep working. The options are those of `torch.cuda.MemPool`.
    """
    torch = _import_torch()
    if not find_device("cuda", torch.cuda.current_device())._grows_by_pages():
        raise UnsupportedError(
            "the device's pool grows by chunks, and PyTorch would share a part of one with another "
            "process as if it were the whole; use use_in_torch()"
        )
    return torch.cuda.MemPool(_segment_allocator(), **options)
