"""Operators and orders, as the extension takes them."""

from __future__ import annotations

from typing import Literal, NamedTuple, TypeAlias

from . import _values

MIN, MAX, CUSTOM = 1, 2, 3
_BUILT_IN = {"sum": (0, None, None), "min": (MIN, None, None), "max": (MAX, None, None)}
_ALL_BITS = 2**64 - 1


class Operator(NamedTuple):
    """An associative operator. `body` combines `a` with the later `b`, as in "return a * b;"."""

    body: str
    identity: float


Op: TypeAlias = Literal["sum", "min", "max"] | Operator


def operator_for(op: Op, dtype: str) -> tuple[int, str | None, bytes | None]:
    if isinstance(op, Operator):
        return CUSTOM, op.body, _values.pack(dtype, [op.identity])
    if not isinstance(op, str) or op not in _BUILT_IN:
        raise ValueError(f'op is "sum", "min", "max" or an Operator, not {op!r}')
    if dtype == "bool":
        raise TypeError("results of type bool need an Operator; give an integer dtype")
    return _BUILT_IN[op]


def accumulator(op: Op, items: str, dtype: object) -> str:
    """Unless the caller chooses, sums of integers get 64 bits, so that they do not wrap early."""
    if dtype is not None:
        return _values.dtype_name(dtype)
    if op == "sum" and items not in _values.FLOATS and items != "uint64":
        return "int64"
    return "uint8" if items == "bool" else items


def order_for(
    descending: bool, before: str | None, bits: tuple[int, int] | None
) -> tuple[str | None, int, int, int]:
    if before is not None and (descending or bits):
        raise ValueError("before is the whole order, and excludes descending and bits")
    if bits is None:
        return before, 1 if descending else 0, 0, _ALL_BITS
    if not 0 <= bits[0] <= bits[1] <= 64:
        raise ValueError(f"bits is a rising pair from 0 to the keys' width, not {bits}")
    return None, bool(descending), bits[0], bits[1]
