"""Python numbers to and from the bytes of an element type."""

from __future__ import annotations

import contextlib
import functools
import math
import struct
import sys
from collections.abc import Sequence
from typing import Any

FORMATS = {
    "bool": "?",
    "int8": "b",
    "uint8": "B",
    "int16": "h",
    "uint16": "H",
    "int32": "i",
    "uint32": "I",
    "int64": "q",
    "uint64": "Q",
    "float16": "e",
    "bfloat16": "H",
    "float32": "f",
    "float64": "d",
}
FLOATS = frozenset(("float16", "bfloat16", "float32", "float64"))


@functools.cache
def dtype_name(dtype: object) -> str:
    """The interned name of a number type that is given as a string, or as any library's object."""
    name = str(getattr(dtype, "__name__", dtype)).removeprefix("torch.")
    name = {"int": "int64", "float": "float64"}.get(name, name)
    if name not in FORMATS and "numpy" in sys.modules:  # it has other spellings, such as "f4"
        with contextlib.suppress(TypeError):
            name = str(sys.modules["numpy"].dtype(dtype))
    if name not in FORMATS:
        raise TypeError(f"{dtype!r} is none of the types {', '.join(FORMATS)}")
    return sys.intern(name)


def _bfloat16_bits(value: float) -> int:
    bits: int = struct.unpack("=I", struct.pack("=f", value))[0]
    return bits >> 16 if math.isnan(value) else (bits + 0x7FFF + (bits >> 16 & 1)) >> 16


def _packable(dtype: str, value: float) -> float:
    if not hasattr(value, "__float__"):
        raise TypeError(f"a real number is needed, not {value!r}")
    if dtype == "bfloat16":
        return _bfloat16_bits(value)
    return int(value) if dtype not in FLOATS and value == int(value) else value


def pack(dtype: str, values: Sequence[float]) -> bytes:
    """Floats are rounded to the type. An integer type must hold each value exactly."""
    # The library sees a bool as a byte, and "?" would take any value.
    layout = f"={len(values)}{FORMATS['uint8' if dtype == 'bool' else dtype]}"
    if dtype != "bfloat16":
        try:
            return struct.pack(layout, *values)
        except (struct.error, OverflowError, TypeError):
            pass  # perhaps for a float that is a whole number
    try:
        return struct.pack(layout, *[_packable(dtype, value) for value in values])
    except (struct.error, OverflowError, ValueError) as error:
        raise ValueError(f"{dtype} cannot hold a value that was given: {error}") from None


def holds(dtype: str, values: Sequence[float]) -> bool:
    try:
        pack(dtype, values)
    except ValueError:
        return False
    return True


def unpack(dtype: str, content: bytes) -> list[Any]:
    if dtype.startswith("complex"):
        parts = unpack("float32" if dtype == "complex64" else "float64", content)
        return list(map(complex, parts[::2], parts[1::2]))
    letter = FORMATS[dtype]
    values = list(struct.unpack(f"={len(content) // struct.calcsize(letter)}{letter}", content))
    if dtype == "bfloat16":
        return unpack("float32", pack("uint32", [bits << 16 for bits in values]))
    return values
