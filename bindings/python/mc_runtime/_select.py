"""Selections and partitions. All keep the items' order."""

from __future__ import annotations

from typing import Any

from . import _native
from ._call import ArrayT, Call, DLPackArray, ValuesT


def _split(
    call: Call, where: DLPackArray | str, data: DLPackArray | None, keep_rest: bool
) -> tuple[Any, int]:
    if isinstance(where, str):
        items = call.vector(call.first)
        result, out = call.output(items.shape, items.dtype)
        by_body = _native.partition_if if keep_rest else _native.select_if
        return result, by_body(call.queue, where, items, out, call.read_optional(data))
    flags = call.vector(where)
    if flags.dtype not in ("bool", "uint8"):
        raise TypeError(f"flags are bool or uint8, not {flags.dtype}")
    items = call.rows(call.first, flags.size)
    result, out = call.output(items.shape, items.dtype)
    by_flags = _native.partition_flagged if keep_rest else _native.select_flagged
    return result, by_flags(call.queue, items, out, flags)


def select(array: ArrayT, where: DLPackArray | str, *, data: DLPackArray | None = None) -> ArrayT:
    """The rows whose flag is set, or the items `x` at position `i` for which a body is true."""
    call = Call(array)
    kept: ArrayT = call.first_rows(*_split(call, where, data, keep_rest=False))
    return kept


def partition(
    array: ArrayT, where: DLPackArray | str, *, data: DLPackArray | None = None
) -> tuple[ArrayT, int]:
    """What `select` would keep followed by the rest, and the length of the first part."""
    call = Call(array)
    result, count = _split(call, where, data, keep_rest=True)
    return call.result(result), count


def partition_three_way(
    array: ArrayT, first: str, second: str, *, data: DLPackArray | None = None
) -> tuple[ArrayT, int, int]:
    """The items that pass `first`, those that then pass `second`, and the rest; and two lengths."""
    call = Call(array)
    items = call.vector(array)
    result, out = call.output(items.shape, items.dtype)
    extra = call.read_optional(data)
    counts = _native.partition_three_way(call.queue, first, second, items, out, extra)
    return call.result(result), *counts


def unique_consecutive(array: ArrayT, *, equal: str | None = None) -> ArrayT:
    """The first item of each run of equal items."""
    call = Call(array)
    items = call.vector(array)
    result, out = call.output(items.shape, items.dtype)
    count = _native.unique_by_key(call.queue, equal, items, None, out, None)
    firsts: ArrayT = call.first_rows(result, count)
    return firsts


def unique_by_key(
    keys: ArrayT, values: ValuesT, *, equal: str | None = None
) -> tuple[ArrayT, ValuesT]:
    """The first key of each run of equal keys, and its row of `values`."""
    call = Call(keys)
    runs = call.vector(keys)
    rows = call.rows(values, runs.size)
    firsts, out_keys = call.output(runs.shape, runs.dtype)
    kept, out_values = call.output(rows.shape, rows.dtype)
    count = _native.unique_by_key(call.queue, equal, runs, rows, out_keys, out_values)
    return call.first_rows(firsts, count), call.first_rows(kept, count)
