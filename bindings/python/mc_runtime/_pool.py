"""A pool's figures and limits."""

from __future__ import annotations

import operator
from enum import IntEnum
from typing import NamedTuple

from . import _native

_UNBOUNDED = 2**64 - 1


class _Key(IntEnum):
    LIMIT_BYTES = 0
    LIVE_BLOCKS = 1
    LIVE_BYTES = 2
    RESERVED_BYTES = 3
    PEAK_RESERVED_BYTES = 4
    DRIVER_CALLS = 5
    PEAK_LIVE_BYTES = 6
    RELEASE_THRESHOLD_BYTES = 7


class PoolStats(NamedTuple):
    """Live bytes are in blocks that are in use; reserved bytes are held from the driver."""

    live_blocks: int
    live_bytes: int
    peak_live_bytes: int
    reserved_bytes: int
    peak_reserved_bytes: int
    driver_calls: int


_STATS_KEYS = [_Key[name.upper()] for name in PoolStats._fields]


def byte_count(size: int) -> int:
    size = operator.index(size)
    if not 0 <= size < 2**63:
        raise ValueError(f"a number of bytes is from 0 to 2**63 - 1, not {size}")
    return size


class Pool:
    """A pool that lives as long as the process, from `Device.pool` or `use_in_numpy`."""

    __slots__ = ("_handle",)

    def __init__(self, handle: _native.PoolHandle) -> None:
        self._handle = handle

    def stats(self) -> PoolStats:
        return PoolStats._make([_native.pool_get(self._handle, key) for key in _STATS_KEYS])

    def reset_peaks(self) -> None:
        _native.pool_set(self._handle, _Key.PEAK_LIVE_BYTES, 0)
        _native.pool_set(self._handle, _Key.PEAK_RESERVED_BYTES, 0)

    @property
    def limit(self) -> int | None:
        """The most bytes that the pool may reserve."""
        return self._bound(_Key.LIMIT_BYTES)

    @limit.setter
    def limit(self, size: int | None) -> None:
        self._set_bound(_Key.LIMIT_BYTES, size)

    @property
    def release_threshold(self) -> int | None:
        """Above this many reserved bytes, idle memory goes back whenever a queue is waited for."""
        return self._bound(_Key.RELEASE_THRESHOLD_BYTES)

    @release_threshold.setter
    def release_threshold(self, size: int | None) -> None:
        self._set_bound(_Key.RELEASE_THRESHOLD_BYTES, size)

    def reserve(self, size: int) -> None:
        """Grows the pool now, so that `size` bytes need no driver call later."""
        _native.pool_reserve(self._handle, byte_count(size))

    def trim(self, keep_bytes: int = 0) -> None:
        """Returns idle memory until at most `keep_bytes` are reserved, or none is idle."""
        _native.pool_trim(self._handle, byte_count(keep_bytes))

    def _bound(self, key: _Key) -> int | None:
        size = _native.pool_get(self._handle, key)
        return None if size == _UNBOUNDED else size

    def _set_bound(self, key: _Key, size: int | None) -> None:
        _native.pool_set(self._handle, key, _UNBOUNDED if size is None else byte_count(size))

    def __repr__(self) -> str:
        return f"<mc_runtime.Pool limit={self.limit} {self.stats()}>"
