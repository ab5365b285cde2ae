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
_Operator: TypeAlias = tuple[int, str | None, bytes | None]

# Unless the caller chooses, sums of integers get 64 bits, so that they do not wrap early.
_SUM_TYPES = {name: "int64" for name in _values.FORMATS.keys() - _values.FLOATS - {"uint64"}}


def reduction(op: Op, items: str, dtype: object) -> tuple[_Operator, str]:
    """The operator, and the type of its results."""
    if dtype is not None:
        name = _values.dtype_name(dtype)
    elif op == "sum":
        name = _SUM_TYPES.get(items, items)
    else:
        name = "uint8" if items == "bool" else items
    if isinstance(op, str) and op in _BUILT_IN:
        if name == "bool":
            raise TypeError("results of type bool need an Operator; give an integer dtype")
        return _BUILT_IN[op], name
    if not isinstance(op, Operator):
        raise ValueError(f'op is "sum", "min", "max" or an Operator, not {op!r}')  # noqa: TRY004
    return (CUSTOM, op.body, _values.pack(name, (op.identity,))), name


def order_for(
    descending: bool, before: str | None, bits: tuple[int, int] | None
) -> tuple[str | None, int, int, int]:
    if before is not None and (descending or bits):
        raise ValueError("before is the whole order, and excludes descending and bits")
    if bits is None:
        return before, 1 if descending else 0, 0, _ALL_BITS
    if len(bits) != 2 or not 0 <= bits[0] <= bits[1] <= 64:
        raise ValueError(f"bits is a rising pair from 0 to the keys' width, not {bits}")
    return None, bool(descending), bits[0], bits[1]
