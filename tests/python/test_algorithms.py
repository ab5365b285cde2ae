"""Every algorithm against NumPy. MC_TEST_ARRAYS names whose arrays carry the data."""

import importlib
import os
from concurrent.futures import ThreadPoolExecutor

import mc_runtime as mc
import numpy as np
import pytest

HOME = os.environ.get("MC_TEST_ARRAYS", "numpy")
N = 5003
random = np.random.default_rng(1)
NUMBERS = random.integers(-1000, 1000, N, dtype=np.int32)
RUNS = np.sort(random.integers(0, 300, N, dtype=np.int32))
STARTS = np.flatnonzero(np.diff(RUNS, prepend=-1))
ROWS = random.random((N, 3)).astype(np.float32)
OFFSETS = np.array([0, 0, 7, 7, 4000, N])
FLAGS = NUMBERS > 0


def put(array):
    if HOME == "numpy":
        return array.copy()
    if HOME == "cupy":
        # An array of no dimensions would be made by a kernel of CuPy's.
        return importlib.import_module("cupy").array(array.ravel()).reshape(array.shape)
    if HOME.startswith("torch:"):
        return importlib.import_module("torch").tensor(array, device=HOME.removeprefix("torch:"))
    return mc.to_device(array, mc.find_device(HOME))


def check(result, expected):
    if isinstance(expected, tuple):
        for part, expected_part in zip(result, expected, strict=True):
            check(part, expected_part)
    elif isinstance(expected, int):
        assert type(result) is int and result == expected
    else:
        assert isinstance(result, (type(put(FLAGS)), np.generic))
        assert str(result.dtype).removeprefix("torch.") == str(expected.dtype)
        assert tuple(result.shape) == expected.shape
        np.testing.assert_array_equal(result.tolist(), expected.tolist())


def test_reduce():
    check(mc.reduce(put(NUMBERS)), NUMBERS.sum())
    check(mc.reduce(put(NUMBERS[:5000].reshape(50, 100))), NUMBERS[:5000].sum())
    check(mc.reduce(put(NUMBERS[:0])), np.int64(0))
    check(mc.reduce(put(np.array(7, np.int32))), np.int64(7))


def test_reduce_types_and_operators():
    check(mc.reduce(put(NUMBERS), "min"), NUMBERS.min())
    check(mc.reduce(put(FLAGS)), FLAGS.sum())
    check(mc.reduce(put(np.full(300, 255, np.uint8))), np.int64(76500))
    check(mc.reduce(put(np.full(300, 255, np.uint8)), dtype=np.uint8), np.uint8(76500 % 256))
    check(mc.reduce(put(np.array([1, np.nan, 3], np.float16)), "max"), np.float16(3))
    check(mc.reduce(put(ROWS[:1, 0]), dtype=float), np.float64(ROWS[0, 0]))
    product = mc.Operator("return a * b;", 1)
    check(mc.reduce(put(np.arange(1, 11)), product), np.int64(3628800))
    check(mc.reduce(put(np.arange(0)), product), np.int64(1))


def test_transform_reduce():
    dot = "return x * ((MC_GLOBAL const int *)data)[i];"
    check(mc.transform_reduce(put(NUMBERS), dot, data=put(RUNS)), (NUMBERS * RUNS).sum())


def test_extremes():
    check(mc.argmin(put(NUMBERS)), int(NUMBERS.argmin()))
    check(mc.argmax(put(NUMBERS)), int(NUMBERS.argmax()))
    with pytest.raises(ValueError, match="empty"):
        mc.argmax(put(NUMBERS[:0]))


def test_segmented_reduce():
    expected = np.array([part.sum() for part in np.split(NUMBERS, OFFSETS[1:-1])])
    check(mc.segmented_reduce(put(NUMBERS), put(OFFSETS)), expected)
    check(mc.segmented_reduce(put(NUMBERS), put(OFFSETS[:1])), expected[:0])


def test_runs():
    sums = np.add.reduceat(NUMBERS.astype(np.int64), STARTS)
    check(mc.reduce_by_key(put(RUNS), put(NUMBERS)), (RUNS[STARTS], sums))
    check(mc.run_length_encode(put(RUNS)), np.unique(RUNS, return_counts=True))
    check(mc.unique_by_key(put(RUNS), put(ROWS)), (RUNS[STARTS], ROWS[STARTS]))
    tens = RUNS[np.unique(RUNS // 10, return_index=True)[1]]
    check(mc.unique_consecutive(put(RUNS), equal="return a / 10 == b / 10;"), tens)


def test_scan():
    sums = NUMBERS.cumsum()
    check(mc.scan(put(NUMBERS)), sums)
    check(mc.scan(put(NUMBERS), exclusive=True), sums - NUMBERS)
    check(mc.scan(put(NUMBERS[:0])), sums[:0])


def test_scan_options():
    array = put(NUMBERS)
    assert mc.scan(array, "max", out=array) is array
    check(array, np.maximum.accumulate(NUMBERS))
    by_key = np.concatenate([part.cumsum() - part + 5 for part in np.split(NUMBERS, STARTS[1:])])
    check(mc.scan(put(NUMBERS), exclusive=True, initial=5, keys=put(RUNS)), by_key)


def test_select():
    check(mc.select(put(ROWS), put(FLAGS)), ROWS[FLAGS])
    check(mc.select(put(ROWS), put(FLAGS & False)), ROWS[:0])
    check(mc.select(put(ROWS[:0]), put(FLAGS[:0])), ROWS[:0])
    check(mc.select(put(ROWS[:, :0]), put(FLAGS)), ROWS[FLAGS, :0])


def test_select_by_body():
    above = "return x > *(MC_GLOBAL const int *)data;"
    check(mc.select(put(NUMBERS), above, data=put(np.array([9], np.int32))), NUMBERS[NUMBERS > 9])


def test_partition():
    order, count = np.argsort(~FLAGS, kind="stable"), int(FLAGS.sum())
    check(mc.partition(put(ROWS), put(FLAGS)), (ROWS[order], count))
    check(mc.partition(put(NUMBERS), "return x > 0;"), (NUMBERS[order], count))
    parts = NUMBERS[NUMBERS < -500], NUMBERS[NUMBERS > 0], NUMBERS[(NUMBERS >= -500) & ~FLAGS]
    expected = np.concatenate(parts), len(parts[0]), len(parts[1])
    check(mc.partition_three_way(put(NUMBERS), "return x < -500;", "return x > 0;"), expected)


def test_histograms():
    inside = NUMBERS[(NUMBERS >= -500) & (NUMBERS < 500)]
    check(mc.histogram_even(put(NUMBERS), 10, -500, 500.0), np.bincount((inside + 500) // 100))
    edges = np.array([-500, 0, 3, 500])
    check(mc.histogram_range(put(NUMBERS), edges), np.histogram(inside, edges)[0])
    pixels = np.array([[0, 5], [1, 7], [1, 9]], np.int32)
    counts = mc.histogram_channels(put(pixels), [mc.EvenBins(2, 0, 2), [5, 6, 9]])
    check(counts, (np.array([1, 2]), np.array([1, 1])))


def test_histogram_bounds_that_the_type_cannot_hold():
    samples = NUMBERS.astype(np.uint8)
    check(mc.histogram_even(put(samples), 256, 0, 256), np.bincount(samples, minlength=256))
    check(mc.histogram_range(put(np.arange(4, dtype=np.int32)), [0.5, 1.5, 9]), np.array([1, 2]))
    large = np.array([-1, 0, 2**60, 2**60 + 1])
    check(mc.histogram_range(put(large), [-0.5, 2**60 + 1, 2**61]), np.array([2, 1]))
    check(mc.histogram_even(put(np.arange(4)), 2, -0.5, 2.5), np.array([1, 2]))
    check(mc.histogram_range(put(np.arange(4)), [-np.inf, 1, np.inf]), np.array([1, 3]))


def test_transforms():
    check(mc.transform(put(ROWS), "return x < 0.5f;", dtype=bool), ROWS < 0.5)
    check(mc.adjacent_difference(put(NUMBERS)), np.diff(NUMBERS, prepend=np.int32(0)))
    right = np.append(NUMBERS[:-1] * 2 + NUMBERS[1:], NUMBERS[-1])
    check(mc.adjacent_difference(put(NUMBERS), "return 2 * a + b;", neighbour="right"), right)


def test_copy_batch():
    targets = put(ROWS * 0), put(NUMBERS * 0)
    mc.copy_batch(zip(targets, (put(ROWS), put(NUMBERS))))
    check(targets, (ROWS, NUMBERS))
    with pytest.raises(ValueError, match="overlap"):
        mc.copy_batch([(targets[1], put(RUNS)), (put(RUNS), targets[1])])
    check(targets[1], NUMBERS)


def test_sort():
    array = put(NUMBERS)
    check(mc.sort(array), np.sort(NUMBERS))
    check(array, NUMBERS)
    assert mc.sort(array, out=array) is array
    check(array, np.sort(NUMBERS))


def test_sort_orders():
    floats = np.array([2, np.nan, -np.inf, 1], np.float32)
    check(mc.sort(put(floats), descending=True), np.sort(floats)[::-1])
    check(mc.sort(put(NUMBERS), bits=(1, 4)), NUMBERS[np.argsort(NUMBERS & 14, kind="stable")])
    by_size = NUMBERS[np.argsort(abs(NUMBERS), kind="stable")]
    check(mc.sort(put(NUMBERS), before="return a * a < b * b;"), by_size)


def test_sort_pairs():
    order = np.argsort(NUMBERS, kind="stable")
    check(mc.sort_pairs(put(NUMBERS), put(ROWS)), (NUMBERS[order], ROWS[order]))
    order = np.lexsort((NUMBERS, np.repeat(np.arange(5), np.diff(OFFSETS))))
    values = ROWS[:, 0] + 1j * ROWS[:, 1]
    result = mc.sort_pairs(put(NUMBERS), put(values), offsets=put(OFFSETS))
    check(result, (NUMBERS[order], values[order]))


def test_merge():
    keys = np.concatenate([RUNS[::2], RUNS[1::2]])
    half, order = len(RUNS[::2]), np.argsort(keys, kind="stable")
    check(mc.merge(put(keys[:half]), put(keys[half:])), RUNS)
    first, second = (put(keys[:half]), put(ROWS[:half])), (put(keys[half:]), put(ROWS[half:]))
    check(mc.merge_pairs(first, second), (RUNS, ROWS[order]))


def test_top_k():
    order = np.argsort(-NUMBERS, kind="stable")[:20]
    check(mc.top_k(put(NUMBERS), 20, descending=True), NUMBERS[order])
    check(
        mc.top_k_pairs(put(NUMBERS), put(ROWS), 20, descending=True), (NUMBERS[order], ROWS[order])
    )
    check(mc.top_k(put(NUMBERS), 0), NUMBERS[:0])


def test_threads():
    with ThreadPoolExecutor(4) as threads:
        results = list(threads.map(lambda step: mc.sort(put(NUMBERS + step)), range(8)))
    for step, result in enumerate(results):
        check(result, np.sort(NUMBERS) + step)
