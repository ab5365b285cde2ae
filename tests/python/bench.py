"""Times the handler against NumPy's own, the algorithms against NumPy's, and start-up.

Usage: bench.py [--quick] [handler | algorithms | startup]... [ITEMS]... [--only=LABEL]...
"""

import statistics
import subprocess
import sys
import timeit

import mc_runtime as mc
import numpy as np

QUICK = "--quick" in sys.argv
ONLY = tuple(word.removeprefix("--only=") for word in sys.argv if word.startswith("--only="))
ROUNDS, SECONDS = (1, 0) if QUICK else (5, 0.005)

# Ours, and NumPy's fastest way to the same result. The names are those of `inputs`.
ALGORITHMS = {
    "reduce": ("mc.reduce(x)", "x.sum()"),
    "reduce, max": ("mc.reduce(x, 'max')", "x.max()"),
    "argmin": ("mc.argmin(x)", "x.argmin()"),
    "transform_reduce": ("mc.transform_reduce(x, 'return x * x;')", "np.einsum('i,i', x, x)"),
    "segmented_reduce": ("mc.segmented_reduce(x, offsets)", "np.add.reduceat(x, starts)"),
    "reduce_by_key": ("mc.reduce_by_key(runs, x)[1]", "np.add.reduceat(x, heads(runs))"),
    "run_length_encode": ("mc.run_length_encode(runs)[1]", "np.diff(heads(runs), append=x.size)"),
    "scan": ("mc.scan(x)", "x.cumsum()"),
    "select": ("mc.select(x, flags)", "x[flags]"),
    "select, by a body": ("mc.select(x, 'return x < 0.5;')", "x[x < 0.5]"),
    "partition": ("mc.partition(x, flags)[0]", "np.concatenate([x[flags], x[~flags]])"),
    "unique_consecutive": ("mc.unique_consecutive(runs)", "runs[heads(runs)]"),
    "sort, int32": ("mc.sort(keys)", "np.sort(keys)"),
    "sort, float64": ("mc.sort(x)", "np.sort(x)"),
    "sort, by segment": ("mc.sort(keys, offsets=offsets)", "np.sort(keys.reshape(-1, 20)).ravel()"),
    "sort_pairs": ("mc.sort_pairs(keys, x)[1]", "keys[(order := keys.argsort())], x[order]"),
    "merge": ("mc.merge(even, odd)", "np.sort(np.concatenate([even, odd]))"),
    "top_k, 10": ("mc.top_k(x, 10)", "np.sort(np.partition(x, 9)[:10])"),
    "histogram_even": ("mc.histogram_even(x, 256, 0, 1)", "np.histogram(x, 256, (0, 1))[0]"),
    "histogram_even, uint8": ("mc.histogram_even(b, 256, 0, 256)", "np.bincount(b, None, 256)"),
    "histogram_range": ("mc.histogram_range(x, edges)", "np.histogram(x, edges)[0]"),
    "transform": ("mc.transform(x, 'return 2 * x + 1;')", "2 * x + 1"),
    "adjacent_difference": ("mc.adjacent_difference(x)", "differences(x)"),
    "copy_batch, 10": ("mc.copy_batch(pairs)", "copy_each(pairs)"),
    "reduce, strided": ("mc.reduce(halves)", "halves.sum()"),
    "sort, of an Array": ("mc.sort(there)", "np.sort(x)"),
    "to_device": ("mc.to_device(x, host)", "x.copy()"),
}
HANDLER = {"a * b + a * a": "x * y + x * x", "zeros, then + 1": "np.zeros(x.size).__iadd__(1)"}


def heads(runs):
    return np.flatnonzero(np.concatenate([[True], runs[1:] != runs[:-1]]))


def differences(x):
    result = np.empty_like(x)
    result[0] = x[0]
    np.subtract(x[1:], x[:-1], out=result[1:])
    return result


def copy_each(pairs):
    for target, source in pairs:
        target[:] = source


def inputs(size):
    random = np.random.default_rng(1)
    x, y = random.random((2, size))
    keys = random.permutation(size).astype(np.int32) * np.int32(2**31 // size)
    offsets, ordered = np.arange(0, size + 1, 20), np.sort(keys)
    return globals() | {
        "x": x,
        "y": y,
        "b": (x * 256).astype(np.uint8),
        "keys": keys,
        "flags": x < 0.5,
        "runs": np.cumsum(y < 0.1, dtype=np.int32),
        "offsets": offsets,
        "starts": offsets[:-1],
        "even": ordered[y < 0.5],
        "odd": ordered[y >= 0.5],
        "edges": np.linspace(0, 1, 17) ** 2,
        "pairs": list(zip(np.empty_like(x).reshape(10, -1), x.reshape(10, -1))),
        "halves": np.repeat(x, 2)[::2],
        "there": mc.to_device(x, mc.find_device("native_cpu")),
        "host": mc.find_device("native_cpu"),
    }


def compare(label, ours, theirs, names, before=lambda is_ours: None):
    """The median times of two expressions that take turns, and must give the same result."""
    if ONLY and not label.startswith(ONLY):
        return
    timers, results, times = {}, {}, {True: [], False: []}
    for is_ours, source in {True: ours, False: theirs}.items():
        before(is_ours)
        result = eval(source, names)
        result = result[-1] if isinstance(result, tuple) else result
        results[is_ours] = np.from_dlpack(result) if isinstance(result, mc.Array) else result
        timer = timeit.Timer(source, globals=names)
        timers[is_ours] = timer, int(SECONDS / timer.timeit(1)) + 1
    if results[True] is not None:
        assert np.allclose(results.pop(True), results.pop(False), rtol=1e-9, atol=0), label
    for turn in range(ROUNDS):
        for is_ours in (turn % 2 == 0, turn % 2 == 1):
            before(is_ours)
            timer, count = timers[is_ours]
            times[is_ours].append(timer.timeit(count) / count * 1e6)
    mine, numpys = statistics.median(times[True]), statistics.median(times[False])
    size = names["x"].size
    print(f"{label:24} {size:>10} {mine:12.2f} {numpys:12.2f} {numpys / mine:7.2f}x", flush=True)


def handler(size):
    names = inputs(size)
    for label, source in HANDLER.items():
        compare(label, source, source, names, before=mc.use_in_numpy)
    mc.use_in_numpy(False)


def algorithms(size):
    names = inputs(size)
    for label, (ours, theirs) in ALGORITHMS.items():
        compare(label, ours, theirs, names)


def startup(size):
    """Steps that follow each other in a new process. The body is in the kernel cache."""
    steps = [
        f"import numpy as np; x = np.ones({size})",
        "import mc_runtime as mc",
        "mc.use_in_numpy()",
        "mc.sort(x)",
        "mc.transform(x, 'return 2 * x + 1;')",
    ]
    source = "from time import perf_counter as now\n"
    source += "".join(f"start = now(); {step}; print(now() - start)\n" for step in steps)
    runs = [subprocess.check_output([sys.executable, "-c", source]).split() for _ in range(ROUNDS)]
    for step, times in zip(steps, zip(*runs)):
        print(f"{step:36} {statistics.median(map(float, times)) * 1e6:11.0f}")


def main():
    tables = {
        handler: (10, 1000, 10**5, 10**6, 10**7),
        algorithms: (100, 10**4, 10**6, 10**7),
        startup: (100,),
    }
    chosen = [table for table in tables if table.__name__ in sys.argv] or tables
    sizes = [int(word) for word in sys.argv if word.isdigit()]
    print(f"{'':24} {'items':>10} {'ours, us':>12} {'NumPy, us':>12}")
    for table in chosen:
        for size in sizes or tables[table][: 1 if QUICK else None]:
            table(size)


if __name__ == "__main__":
    main()
