"""Times the handler against NumPy's own, and the algorithms against NumPy's.

Usage: bench.py [--quick] [handler | algorithms]
"""

import statistics
import sys
import timeit

import mc_runtime as mc
import numpy as np

QUICK = "--quick" in sys.argv
ROUNDS, SECONDS = (1, 0) if QUICK else (5, 0.02)


def compare(label, size, ours, theirs, before=lambda is_ours: None):
    """The median times of two functions that take turns, and must give the same result."""
    functions, results, repeats, times = {True: ours, False: theirs}, {}, {}, {True: [], False: []}
    for is_ours, function in functions.items():
        before(is_ours)
        results[is_ours] = function()
        repeats[is_ours] = int(SECONDS / timeit.timeit(function, number=1)) + 1
    np.testing.assert_allclose(results.pop(True), results.pop(False), rtol=1e-9)
    for turn in range(ROUNDS):
        for is_ours in (turn % 2 == 0, turn % 2 == 1):
            before(is_ours)
            count = repeats[is_ours]
            times[is_ours].append(timeit.timeit(functions[is_ours], number=count) / count * 1e6)
    mine, numpys = statistics.median(times[True]), statistics.median(times[False])
    print(f"{label:24} {size:>10} {mine:12.2f} {numpys:12.2f} {numpys / mine:7.2f}x", flush=True)


def handler(size):
    a, b = np.random.default_rng(1).random((2, size))
    jobs = {"a * b + a * a": lambda: a * b + a * a, "zeros, then + 1": lambda: zeros_plus_one(size)}
    for label, job in jobs.items():
        compare(label, size, job, job, before=mc.use_in_numpy)
    mc.use_in_numpy(False)


def zeros_plus_one(size):
    array = np.zeros(size)
    array += 1
    return array


def algorithms(size):
    random = np.random.default_rng(1)
    x, keys = random.random(size), random.integers(0, 2**31, size, dtype=np.int32)
    flags = x < 0.5
    compare("sum, float64", size, lambda: mc.reduce(x), lambda: np.sum(x))
    compare("cumsum, float64", size, lambda: mc.scan(x), lambda: np.cumsum(x))
    compare("sort, int32", size, lambda: mc.sort(keys), lambda: np.sort(keys))
    compare("x[flags], float64", size, lambda: mc.select(x, flags), lambda: x[flags])
    compare(
        "histogram, 256 bins",
        size,
        lambda: mc.histogram_even(x, 256, 0, 1),
        lambda: np.histogram(x, 256, (0, 1))[0],
    )


def main():
    tables = {handler: (10, 1000, 10**5, 10**6, 10**7), algorithms: (100, 10**4, 10**7)}
    chosen = [table for table in tables if table.__name__ in sys.argv] or tables
    print(f"{'':24} {'items':>10} {'ours, us':>12} {'NumPy, us':>12}")
    for table in chosen:
        for size in tables[table][:2] if QUICK else tables[table]:
            table(size)


if __name__ == "__main__":
    main()
