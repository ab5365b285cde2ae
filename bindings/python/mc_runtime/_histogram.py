"""Histograms. Every bin, the last too, holds its lower edge and not its upper."""

from __future__ import annotations

import math
import operator
import reprlib
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple, TypeAlias

from . import _native, _values
from ._native import Buffer, Call, begin
from ._site import DLPackArray

_MAX_BINS = 2**31 - 1

# The last bin of an open channel has no bounds, and gets what the others leave.
_BY_EDGES, _EVEN, _EVEN_AND_OPEN = range(3)

# Bounds that take in every sample, and whose upper one the type cannot hold.
_WHOLE_RANGES = {
    "int8": (-(2**7), 2**7),
    "uint8": (0, 2**8),
    "int16": (-(2**15), 2**15),
    "uint16": (0, 2**16),
    "int32": (-(2**31), 2**31),
    "uint32": (0, 2**32),
}

# Each of these holds every value of the type before it, but for 64-bit integers beyond 2**53.
_WIDER = {
    "bool": "int16",
    "int8": "int16",
    "uint8": "int16",
    "int16": "int32",
    "uint16": "int32",
    "int32": "float64",
    "uint32": "float64",
    "int64": "float64",
    "uint64": "float64",
    "float16": "float32",
    "bfloat16": "float32",
    "float32": "float64",
}


class EvenBins(NamedTuple):
    """`bins` bins of equal width, from `lower` up to but not including `upper`."""

    bins: int
    lower: float
    upper: float


Bins: TypeAlias = EvenBins | Iterable[float]

# The number of bins, their edges or bounds, and which of those.
_Channel: TypeAlias = tuple[int, Sequence[float], int]


def _even(call: Call, dtype: str, bins: int, lower: float, upper: float) -> _Channel:
    count, whole = operator.index(bins), _WHOLE_RANGES.get(dtype)
    if whole and whole == (lower, upper) and count > 1 and call.queue.on_host:
        width, uneven = divmod(whole[1] - whole[0], count)
        if not uneven:  # so the samples need not be widened
            return count, (whole[0], whole[1] - width), _EVEN_AND_OPEN
    return count, (lower, upper), _EVEN


def _by_edges(dtype: str, edges: Iterable[float]) -> _Channel:
    as_list = getattr(edges, "tolist", None)  # one copy from a GPU, not one for each edge
    try:
        levels = list(as_list() if as_list else edges)
        if dtype not in _values.FLOATS:  # an integer reaches an edge when it reaches its ceiling
            levels = [math.ceil(edge) if edge % 1 > 0 else edge for edge in levels]
    except TypeError as error:
        raise TypeError(f"edges is a sequence of numbers, not {reprlib.repr(edges)}") from error
    return max(len(levels) - 1, 0), levels, _BY_EDGES


def _widened(call: Call, samples: Buffer, channels: list[_Channel]) -> Buffer:
    """Levels have the samples' type, so for some levels the samples need a wider one."""
    dtype = samples.dtype
    for _, levels, _ in channels:
        while not _values.holds(dtype, levels) and dtype in _WIDER:
            dtype = _WIDER[dtype]
    wide = _native.allocate(call.queue, samples.shape, dtype)
    _native.transform(call.queue, "return x;", samples, wide, None)
    return wide


def _count(call: Call, samples: Buffer, channels: list[_Channel]) -> list[Any]:
    dtype, results, jobs = samples.dtype, [], []
    for count, levels, kind in channels:
        if not 1 <= count <= _MAX_BINS:
            raise ValueError(f"there are from 1 to {_MAX_BINS} bins, not {count}")
        try:
            packed = _values.pack(dtype, levels)
        except ValueError:
            if dtype not in _WIDER:
                raise
            return _count(call, _widened(call, samples, channels), channels)
        result, counts = call.output((count,), "int64")
        results.append(result)
        jobs.append((counts, packed, kind))
    _native.histogram(call.queue, samples, jobs)
    return results


def histogram_even(array: DLPackArray, bins: int, lower: float, upper: float) -> Any:
    """The int64 counts of `bins` bins of equal width. NaNs and samples outside are skipped."""
    call = begin(array)
    samples = call.numbers(array)
    return call.result(_count(call, samples, [_even(call, samples.dtype, bins, lower, upper)])[0])


def histogram_range(array: DLPackArray, edges: Iterable[float]) -> Any:
    """The int64 counts of the bins between `edges`, which never fall."""
    call = begin(array)
    samples = call.numbers(array)
    return call.result(_count(call, samples, [_by_edges(samples.dtype, edges)])[0])


def histogram_channels(array: DLPackArray, channels: Sequence[Bins]) -> list[Any]:
    """A histogram for each index of the last dimension, by its EvenBins or its edges."""
    call = begin(array)
    samples = call.numbers(array)
    if samples.shape[-1:] != (len(channels),):
        raise ValueError(f"an array of shape {samples.shape} has no {len(channels)} channels")
    described = [
        _even(call, samples.dtype, *bins)
        if isinstance(bins, EvenBins)
        else _by_edges(samples.dtype, bins)
        for bins in channels
    ]
    return [call.result(result) for result in _count(call, samples, described)]
