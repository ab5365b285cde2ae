"""Histograms. Every bin, the last too, holds its lower edge and not its upper."""

from __future__ import annotations

import math
import operator
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple, TypeAlias

from . import _native, _values
from ._native import Buffer, Call, begin
from ._site import DLPackArray

_MAX_BINS = 2**31 - 1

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


def _describe(bins: Bins, dtype: str) -> tuple[int, Sequence[float], bool]:
    """The number of bins, their levels, and whether those are just the two bounds."""
    if isinstance(bins, EvenBins):
        count, levels = operator.index(bins.bins), [bins.lower, bins.upper]
    else:
        as_list = getattr(bins, "tolist", None)  # one copy from a GPU, not one for each edge
        levels = as_list() if as_list else list(bins)
        count = len(levels) - 1
        if dtype not in _values.FLOATS:  # an integer reaches an edge when it reaches its ceiling
            levels = [math.ceil(edge) if edge % 1 > 0 else edge for edge in levels]
    if not 1 <= count <= _MAX_BINS:
        raise ValueError(f"there are from 1 to {_MAX_BINS} bins, not {count}")
    return count, levels, isinstance(bins, EvenBins)


def _pack_levels(dtype: str, levels: list[Sequence[float]]) -> tuple[str, list[bytes]]:
    """Levels have the samples' type, so for bytes below 256 the samples need a wider one."""
    while True:
        try:
            return dtype, [_values.pack(dtype, each) for each in levels]
        except ValueError:
            if dtype not in _WIDER:
                raise
            dtype = _WIDER[dtype]


def _count(call: Call, samples: Buffer, channels: Sequence[Bins]) -> list[Any]:
    described = [_describe(bins, samples.dtype) for bins in channels]
    dtype, packed = _pack_levels(samples.dtype, [levels for _, levels, _ in described])
    if dtype != samples.dtype:
        narrow, samples = samples, _native.allocate(call.queue, samples.shape, dtype)
        _native.transform(call.queue, "return x;", narrow, samples, None)
    results, jobs = [], []
    for (count, _, even), levels in zip(described, packed):
        result, counts = call.output((count,), "int64")
        results.append(result)
        jobs.append((counts, levels, even))
    _native.histogram(call.queue, samples, jobs)
    return [call.result(result) for result in results]


def histogram_even(array: DLPackArray, bins: int, lower: float, upper: float) -> Any:
    """The int64 counts of `bins` bins of equal width. NaNs and samples outside are skipped."""
    call = begin(array)
    return _count(call, call.numbers(array), [EvenBins(bins, lower, upper)])[0]


def histogram_range(array: DLPackArray, edges: Iterable[float]) -> Any:
    """The int64 counts of the bins between `edges`, which never fall."""
    call = begin(array)
    return _count(call, call.numbers(array), [edges])[0]


def histogram_channels(array: DLPackArray, channels: Sequence[Bins]) -> list[Any]:
    """A histogram for each index of the last dimension, by its EvenBins or its edges."""
    call = begin(array)
    samples = call.numbers(array)
    if samples.shape[-1:] != (len(channels),):
        raise ValueError(f"an array of shape {samples.shape} has no {len(channels)} channels")
    return _count(call, samples, channels)
