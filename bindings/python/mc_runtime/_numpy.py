"""NumPy's arrays from a pool."""

from __future__ import annotations

import functools
import importlib

from . import _native
from ._devices import host_device
from ._pool import Pool, byte_count


@functools.cache
def numpy_api() -> object:
    """The capsule of NumPy's C functions."""
    numpy = importlib.import_module("numpy")
    core = "numpy.core" if numpy.__version__.startswith("1.") else "numpy._core"
    return importlib.import_module(f"{core}._multiarray_umath")._ARRAY_API


def use_in_numpy(enabled: bool = True, *, keep_bytes: int | None = None) -> Pool:
    """Makes NumPy take new arrays from a pool, or again from its own handler, and gives that pool.

    NumPy keeps its handler per context: a forked child inherits it, while a new thread or a spawned
    process calls this itself. Arrays that exist keep the handler that made them.

    The pool keeps as many idle bytes as are live, and `keep_bytes` more, at first 256 MiB.
    """
    if enabled not in (True, False):
        raise TypeError(f"enabled is True or False, not {enabled!r}; keep_bytes goes by name")
    api = numpy_api()
    keep = -1 if keep_bytes is None else byte_count(keep_bytes)
    pool = Pool(_native.numpy_pool(host_device()._handle, keep))
    _native.set_numpy_handler(api, enabled)
    return pool
