"""Selections and partitions. All keep the items' order."""

from __future__ import annotations

from . import _native
from ._native import begin
from ._site import ArrayT, DLPackArray, ValuesT

_DATA_WITH_FLAGS = "data is for a body to read, and where is an array of flags"


def select(array: ArrayT, where: DLPackArray | str, *, data: DLPackArray | None = None) -> ArrayT:
    """The rows whose flag is set, or the items `x` at position `i` for which a body is true."""
    call = begin(array)
    if isinstance(where, str):
        items = call.vector(array)
        result, out = call.output_like(items)
        extra = None if data is None else call.read(data)
        count = _native.select_if(call.queue, where, items, out, extra)
    elif data is not None:
        raise ValueError(_DATA_WITH_FLAGS)
    else:
        flags = call.flags(where)
        items = call.rows(array, flags)
        result, out = call.output_like(items)
        count = _native.select_flagged(call.queue, items, out, flags)
    kept: ArrayT = call.first_rows(result, count)
    return kept


def partition(
    array: ArrayT, where: DLPackArray | str, *, data: DLPackArray | None = None
) -> tuple[ArrayT, int]:
    """What `select` would keep followed by the rest, and the length of the first part."""
    call = begin(array)
    flags = None if isinstance(where, str) else call.flags(where)
    items = call.vector(array) if flags is None else call.rows(array, flags)
    result, out = call.output_like(items)
    if flags is None:
        extra = None if data is None else call.read(data)
        count = _native.partition_if(call.queue, str(where), items, out, extra)
    elif data is not None:
        raise ValueError(_DATA_WITH_FLAGS)
    else:
        count = _native.partition_flagged(call.queue, items, out, flags)
    return call.result(result), count


def partition_three_way(
    array: ArrayT, first: str, second: str, *, data: DLPackArray | None = None
) -> tuple[ArrayT, int, int]:
    """The items that pass `first`, those that then pass `second`, and the rest; and two lengths."""
    call = begin(array)
    items = call.vector(array)
    result, out = call.output_like(items)
    extra = None if data is None else call.read(data)
    counts = _native.partition_three_way(call.queue, first, second, items, out, extra)
    return call.result(result), *counts


def unique_consecutive(array: ArrayT, *, equal: str | None = None) -> ArrayT:
    """The first item of each run of equal items."""
    call = begin(array)
    items = call.vector(array)
    result, out = call.output_like(items)
    count = _native.unique_by_key(call.queue, equal, items, None, out, None)
    firsts: ArrayT = call.first_rows(result, count)
    return firsts


def unique_by_key(
    keys: ArrayT, values: ValuesT, *, equal: str | None = None
) -> tuple[ArrayT, ValuesT]:
    """The first key of each run of equal keys, and its row of `values`."""
    call = begin(keys)
    runs = call.vector(keys)
    rows = call.rows(values, runs)
    firsts, out_keys = call.output_like(runs)
    kept, out_values = call.output_like(rows)
    count = _native.unique_by_key(call.queue, equal, runs, rows, out_keys, out_values)
    return call.first_rows(firsts, count), call.first_rows(kept, count)
