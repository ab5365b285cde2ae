"""Item by item, and batched copies."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, Literal

from . import _native, _values
from ._native import begin
from ._site import ArrayT, DLPackArray


def transform(
    array: DLPackArray,
    body: str,
    *,
    dtype: object = None,
    data: DLPackArray | None = None,
    out: DLPackArray | None = None,
) -> Any:
    """What `body` returns for each item `x` at position `i`, as `dtype`, or as `out`'s type."""
    call = begin(array)
    items = call.numbers(array)
    if dtype is None:
        dtype = (items if out is None else call.numbers(out)).dtype
    name = _values.dtype_name(dtype)
    extra = None if data is None else call.read(data)
    result, target = call.output_like(items, out, name)
    if extra is not None and _native.overlap(target, extra):
        raise ValueError("out and data overlap")
    _native.transform(call.queue, body, items, target, extra)
    return call.result(result) if out is None else out


def adjacent_difference(
    array: ArrayT,
    body: str | None = None,
    *,
    neighbour: Literal["left", "right"] = "left",
    out: ArrayT | None = None,
) -> ArrayT:
    """Each item `a` less its neighbour `b`, or what `body` returns. The item with none stays."""
    if neighbour not in ("left", "right"):
        raise ValueError(f'neighbour is "left" or "right", not {neighbour!r}')
    call = begin(array)
    items = call.vector(array)
    if items.dtype == "bool" and body is None:
        raise TypeError("bool has no difference; give a body")
    result, target = call.output_like(items, out)
    _native.adjacent_transform(call.queue, body, neighbour == "right", items, target)
    differences: ArrayT = call.result(result) if out is None else out
    return differences


def copy_batch(copies: Iterable[tuple[DLPackArray, DLPackArray]]) -> None:
    """For each pair, copies the second array into the first, all in one launch."""
    _native.copy_batch(tuple(copies))
