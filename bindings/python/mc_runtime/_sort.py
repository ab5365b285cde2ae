"""Sorts, merges and top-k. All are stable, and NaNs come last unless the order is descending.

The order is ascending, or `descending`, on all of a key or on its `bits` from a first up to a
second. Or it is `before`, a body that says whether `a` goes strictly before `b`.
"""

from __future__ import annotations

import operator
from typing import Any, TypeAlias

from . import _native
from ._arguments import order_for
from ._native import Buffer, Call, begin
from ._site import ArrayT, DLPackArray, ValuesT

Bits: TypeAlias = tuple[int, int] | None


def sort(
    keys: ArrayT,
    *,
    descending: bool = False,
    before: str | None = None,
    bits: Bits = None,
    offsets: DLPackArray | None = None,
    out: ArrayT | None = None,
) -> ArrayT:
    """The keys in order, or with `offsets` each segment's. `out` may be the keys themselves."""
    call = begin(keys)
    order = order_for(descending, before, bits)
    items = call.vector(keys)
    result, target = call.output_like(items, out)
    if offsets is None:
        _native.sort(call.queue, order, items, None, target, None)
    else:
        bounds = call.offsets(offsets, items)
        if out is not None and _native.overlap(target, bounds):
            raise ValueError("out and offsets overlap")
        _native.segmented_sort(call.queue, order, items, None, target, None, bounds)
    ordered: ArrayT = call.result(result) if out is None else out
    return ordered


def sort_pairs(
    keys: ArrayT,
    values: ValuesT,
    *,
    descending: bool = False,
    before: str | None = None,
    bits: Bits = None,
    offsets: DLPackArray | None = None,
) -> tuple[ArrayT, ValuesT]:
    """As `sort`, with each key's row of `values` moved along."""
    call = begin(keys)
    order = order_for(descending, before, bits)
    items = call.vector(keys)
    rows = call.rows(values, items)
    ordered, out_keys = call.output_like(items)
    moved, out_values = call.output_like(rows)
    if offsets is None:
        _native.sort(call.queue, order, items, rows, out_keys, out_values)
    else:
        bounds = call.offsets(offsets, items)
        _native.segmented_sort(call.queue, order, items, rows, out_keys, out_values, bounds)
    return call.result(ordered), call.result(moved)


def _joined(call: Call, first: Buffer, second: Buffer) -> tuple[Any, Buffer]:
    if first.dtype != second.dtype:
        raise TypeError(f"{first.dtype} and {second.dtype} cannot be merged")
    left, right = first.shape, second.shape
    row = left[1:]
    if row != right[1:]:
        raise ValueError(f"rows of the shapes {left} and {right} cannot be merged")
    return call.output((left[0] + right[0],) + row, first.dtype)


def merge(
    first: ArrayT,
    second: DLPackArray,
    *,
    descending: bool = False,
    before: str | None = None,
    bits: Bits = None,
) -> ArrayT:
    """Two sorted arrays as one. Among equal keys, those of `first` come first."""
    call = begin(first)
    left, right = call.vector(first), call.vector(second)
    result, out = _joined(call, left, right)
    order = order_for(descending, before, bits)
    _native.merge(call.queue, order, left, None, right, None, out, None)
    merged: ArrayT = call.result(result)
    return merged


def merge_pairs(
    first: tuple[ArrayT, ValuesT],
    second: tuple[DLPackArray, DLPackArray],
    *,
    descending: bool = False,
    before: str | None = None,
    bits: Bits = None,
) -> tuple[ArrayT, ValuesT]:
    """As `merge`, for two pairs of keys and values."""
    (first_keys, first_values), (second_keys, second_values) = first, second
    call = begin(first_keys)
    left, right = call.vector(first_keys), call.vector(second_keys)
    left_rows, right_rows = call.rows(first_values, left), call.rows(second_values, right)
    keys, out_keys = _joined(call, left, right)
    values, out_values = _joined(call, left_rows, right_rows)
    order = order_for(descending, before, bits)
    _native.merge(call.queue, order, left, left_rows, right, right_rows, out_keys, out_values)
    return call.result(keys), call.result(values)


def _first_k(call: Call, source: Buffer, k: int) -> tuple[Any, Buffer]:
    k = operator.index(k)
    shape = source.shape
    if not 0 <= k <= shape[0]:
        raise ValueError(f"k is from 0 to {shape[0]}, not {k}")
    return call.output((k,) + shape[1:], source.dtype)


def top_k(
    keys: ArrayT, k: int, *, descending: bool = False, before: str | None = None, bits: Bits = None
) -> ArrayT:
    """The first `k` keys that `sort` would give: the smallest, unless `descending`."""
    call = begin(keys)
    items = call.vector(keys)
    result, out = _first_k(call, items, k)
    _native.top_k(call.queue, order_for(descending, before, bits), items, None, out, None)
    top: ArrayT = call.result(result)
    return top


def top_k_pairs(
    keys: ArrayT,
    values: ValuesT,
    k: int,
    *,
    descending: bool = False,
    before: str | None = None,
    bits: Bits = None,
) -> tuple[ArrayT, ValuesT]:
    """As `top_k`, with each key's row of `values`."""
    call = begin(keys)
    items = call.vector(keys)
    rows = call.rows(values, items)
    top, out_keys = _first_k(call, items, k)
    kept, out_values = _first_k(call, rows, k)
    order = order_for(descending, before, bits)
    _native.top_k(call.queue, order, items, rows, out_keys, out_values)
    return call.result(top), call.result(kept)
