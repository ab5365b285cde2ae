"""Every algorithm against NumPy, on every type, with extreme values and in reversed views."""

import mc_runtime as mc
import numpy as np
import pytest
from numpy.testing import assert_array_equal

INTEGERS = [f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)]
TYPES = ["bool", *INTEGERS, "float16", "float32", "float64"]
pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")


def values_of(dtype):
    if dtype == "bool":
        return [False, True]
    if dtype in INTEGERS:
        limits = np.iinfo(dtype)
        return [limits.min, limits.min + 1, 0, 1, 2, 7, 100, limits.max - 1, limits.max]
    limits = np.finfo(dtype)
    return [
        np.nan,
        -np.nan,
        np.inf,
        -np.inf,
        0,
        -0.0,
        1,
        7.5,
        limits.min,
        limits.smallest_subnormal,
    ]


@pytest.fixture(params=[(t, n) for t in TYPES for n in (0, 1, 67, 70_001)], ids=str)
def x(request):
    dtype, size = request.param
    array = np.random.default_rng(size).choice(np.array(values_of(dtype), dtype), size)
    return array[::-1] if size == 67 else array


def same_bits(result, expected):
    assert (result.dtype, result.shape) == (expected.dtype, expected.shape)
    assert result.tobytes() == expected.tobytes()


def test_sums(x):
    if x.dtype.kind == "f":  # these add up exactly, in any grouping
        x = np.where(np.arange(x.size) < 999, x == 1, False).astype(x.dtype)
    wide = x.dtype if x.dtype.kind == "f" or x.dtype == np.uint64 else np.int64
    sums = x.cumsum(dtype=wide)
    same_bits(mc.reduce(x), x.sum(dtype=wide))
    same_bits(mc.scan(x), sums)
    same_bits(mc.scan(x, exclusive=True)[1:], sums[:-1])
    cut = x.size // 3
    parts = np.array([x[:cut].sum(dtype=wide), 0, x[cut:].sum(dtype=wide)], wide)
    same_bits(mc.segmented_reduce(x, np.array([0, cut, cut, x.size])), parts)


def test_extremes(x):
    numbers = np.flatnonzero(~np.isnan(x))
    if not numbers.size:
        with pytest.raises(ValueError, match="empty"):
            mc.argmin(x)
        return
    assert (mc.reduce(x, "min"), mc.reduce(x, "max")) == (np.nanmin(x), np.nanmax(x))
    assert mc.argmin(x) == numbers[x[numbers].argmin()]
    assert mc.argmax(x) == numbers[x[numbers].argmax()]
    assert_array_equal(mc.scan(x, "max")[numbers[0] :], np.fmax.accumulate(x)[numbers[0] :])


def test_sorts(x):
    order, places = np.argsort(x, kind="stable"), np.arange(x.size)
    same_bits(mc.sort(x), x[order])
    same_bits(mc.sort_pairs(x, places)[1], order)
    falling = (x.size - 1 - np.argsort(x[::-1], kind="stable"))[::-1]
    same_bits(mc.sort(x, descending=True), x[falling])
    same_bits(mc.top_k(x, x.size // 9), x[order][: x.size // 9])
    halves = [mc.sort(half) for half in np.array_split(x, 2)]
    same_bits(mc.merge(*halves), x[order])


def test_selections(x):
    flags = np.arange(x.size) % 3 == 0
    same_bits(mc.select(x, flags), x[flags])
    same_bits(mc.partition(x, flags)[0], np.concatenate([x[flags], x[~flags]]))
    starts = np.flatnonzero(np.concatenate([[True], x[1:] != x[:-1]])[: x.size])
    same_bits(mc.unique_consecutive(x), x[starts])
    same_bits(mc.run_length_encode(x)[1], np.diff(starts, append=x.size))


def test_histograms(x):
    inside = x[(x >= 0) & (x < 8)].astype(np.float64)
    same_bits(mc.histogram_even(x, 4, 0, 8), np.histogram(inside, 4, (0, 8))[0])
    same_bits(mc.histogram_range(x, [0, 1, 1, 8]), np.histogram(inside, [0, 1, 1, 8])[0])


def test_differences(x):
    if x.dtype != bool:
        assert_array_equal(mc.adjacent_difference(x), np.concatenate([x[:1], np.diff(x)]))
