"""Python numbers to and from the bytes of an element type."""

from __future__ import annotations

import contextlib
import functools
import math
import struct
import sys
from collections.abc import Sequence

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


def pack(dtype: str, values: Sequence[float]) -> bytes:
    """Floats are rounded to the type. An integer type must hold each value exactly."""
    try:
        if dtype == "bfloat16":
            values = [_bfloat16_bits(value) for value in values]
        elif dtype not in FLOATS:
            values = [int(value) if value == int(value) else value for value in values]
        # The library sees a bool as a byte, and "?" would take any value.
        return struct.pack(f"={len(values)}{FORMATS[dtype].replace('?', 'B')}", *values)
    except (struct.error, OverflowError, ValueError) as error:
        raise ValueError(f"{dtype} cannot hold a value that was given: {error}") from None


def unpack(dtype: str, content: bytes) -> list[complex]:
    if dtype.startswith("complex"):
        parts = struct.iter_unpack("=2f" if dtype == "complex64" else "=2d", content)
        return [complex(*part) for part in parts]
    values = [value for (value,) in struct.iter_unpack("=" + FORMATS[dtype], content)]
    if dtype == "bfloat16":
        return unpack("float32", pack("uint32", [bits << 16 for bits in values]))
    return values
