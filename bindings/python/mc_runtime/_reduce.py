"""Reductions and scans."""

from __future__ import annotations

from typing import Any

from . import _native, _values
from ._arguments import MAX, MIN, Op, reduction
from ._native import begin
from ._site import ArrayT, DLPackArray


def reduce(array: DLPackArray, op: Op = "sum", *, dtype: object = None) -> Any:
    """Combines all items into one of `dtype`. Min and max skip NaNs; no items give the identity."""
    call = begin(array)
    items = call.numbers(array)
    operator, name = reduction(op, items.dtype, dtype)
    result, out = call.output((), name)
    _native.reduce(call.queue, operator, items, out)
    return call.result(result)


def transform_reduce(
    array: DLPackArray,
    body: str,
    op: Op = "sum",
    *,
    dtype: object = None,
    data: DLPackArray | None = None,
) -> Any:
    """Reduces what `body` returns, as `dtype`, for each item `x` at position `i`."""
    call = begin(array)
    items = call.numbers(array)
    operator, name = reduction(op, items.dtype, dtype)
    result, out = call.output((), name)
    extra = None if data is None else call.read(data)
    _native.transform_reduce(call.queue, operator, body, items, out, extra)
    return call.result(result)


def argmin(array: DLPackArray) -> int:
    """The position of the first smallest item, in C order. NaNs are skipped."""
    call = begin(array)
    return _native.find_extreme(call.queue, MIN, call.numbers(array))


def argmax(array: DLPackArray) -> int:
    """The position of the first largest item, in C order. NaNs are skipped."""
    call = begin(array)
    return _native.find_extreme(call.queue, MAX, call.numbers(array))


def segmented_reduce(
    array: DLPackArray, offsets: DLPackArray, op: Op = "sum", *, dtype: object = None
) -> Any:
    """One result for each segment `array[offsets[s]:offsets[s + 1]]`."""
    call = begin(array)
    items = call.vector(array)
    bounds = call.offsets(offsets, items)
    operator, name = reduction(op, items.dtype, dtype)
    result, out = call.output((bounds.size - 1,), name)
    _native.segmented_reduce(call.queue, operator, items, bounds, out)
    return call.result(result)


def reduce_by_key(
    keys: ArrayT,
    values: DLPackArray,
    op: Op = "sum",
    *,
    dtype: object = None,
    equal: str | None = None,
) -> tuple[ArrayT, Any]:
    """For each run of equal keys, its first key and its values' reduction."""
    call = begin(keys)
    runs = call.vector(keys)
    items = call.column(values, runs)
    operator, name = reduction(op, items.dtype, dtype)
    firsts, out_keys = call.output_like(runs)
    totals, out_values = call.output_like(runs, None, name)
    count = _native.reduce_by_key(call.queue, operator, equal, runs, items, out_keys, out_values)
    return call.first_rows(firsts, count), call.first_rows(totals, count)


def run_length_encode(array: ArrayT, *, equal: str | None = None) -> tuple[ArrayT, Any]:
    """For each run of equal items, its first item and its length as int64."""
    call = begin(array)
    items = call.vector(array)
    firsts, out = call.output_like(items)
    lengths, out_lengths = call.output_like(items, None, "int64")
    count = _native.run_length_encode(call.queue, equal, items, out, out_lengths)
    return call.first_rows(firsts, count), call.first_rows(lengths, count)


def scan(
    array: DLPackArray,
    op: Op = "sum",
    *,
    exclusive: bool = False,
    dtype: object = None,
    initial: float | None = None,
    keys: DLPackArray | None = None,
    equal: str | None = None,
    out: DLPackArray | None = None,
) -> Any:
    """Running reductions: up to each item, and with it unless `exclusive`.

    The scan starts afresh at each run of `keys`, and `initial` goes before the items of each run.
    `dtype` is by default that of `out`, which may be the array itself.
    """
    if equal is not None and keys is None:
        raise ValueError("equal compares keys, and there are none")
    call = begin(array)
    items = call.vector(array)
    if dtype is None and out is not None:
        dtype = call.numbers(out).dtype
    operator, name = reduction(op, items.dtype, dtype)
    result, target = call.output_like(items, out, name)
    if initial is None and keys is None:
        _native.scan(call.queue, operator, bool(exclusive), items, target)
    else:
        start = None if initial is None else _values.pack(name, [initial])
        runs = None if keys is None else call.column(keys, items)
        _native.scan_with(call.queue, operator, bool(exclusive), start, equal, items, target, runs)
    return call.result(result) if out is None else out
