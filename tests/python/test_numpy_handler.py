import mmap
import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import mc_runtime as mc
import numpy as np
import pytest
from numpy._core.multiarray import get_handler_name

MIB = 1 << 20
counts_memory = pytest.mark.skipif(
    "asan" in os.environ.get("LD_PRELOAD", ""),
    reason="AddressSanitizer's shadow is resident, and for it the pools hold freed blocks back",
)


@pytest.fixture
def pool():
    pool = mc.use_in_numpy(keep_bytes=256 * MIB)
    yield pool
    pool.limit = None
    mc.use_in_numpy(False)
    pool.trim()
    assert pool.stats().live_blocks == 0


def resident_bytes():
    return int(Path("/proc/self/statm").read_text().split()[1]) * mmap.PAGESIZE


def test_arrays_keep_the_handler_that_made_them(pool):
    ours = np.arange(1000)
    assert "mc" in get_handler_name() == get_handler_name(ours)
    assert pool.stats().live_blocks == 1
    mc.use_in_numpy(False)
    theirs = np.arange(1000)
    assert get_handler_name(theirs) == "default_allocator"
    ours.resize(10**6, refcheck=False)
    assert pool.stats().live_bytes >= ours.nbytes and (ours[:1000] == theirs).all()


@pytest.mark.parametrize("size", [0, 1, 257, 128 * 1024 - 1, 128 * 1024, MIB + 1, 33 * MIB + 5])
def test_zeros_after_ones(pool, size):
    neighbours = []
    for _ in range(3):
        np.ones(size + 8192, np.uint8)
        np.ones(size, np.uint8)
        assert not np.zeros(size, np.uint8).any()
        neighbours.append(np.ones(size + 3, np.uint8))
    assert all(each.all() for each in neighbours)


def test_resizing_keeps_the_contents(pool):
    array = np.arange(10)
    for size in (1000, 10**5, 10**7, 10**6, 7):
        array.resize(size, refcheck=False)
        assert array[:7].tolist() == list(range(7)) and not array[10:].any()
    array.resize(0, refcheck=False)
    assert np.fromiter(iter(range(10**5)), int).sum() == 4999950000


@counts_memory
def test_zeros_stay_untouched(pool):
    before = resident_bytes()
    arrays = [np.zeros(2048 * MIB, np.uint8)] + [np.zeros(MIB + 8, np.uint8) for _ in range(500)]
    assert resident_bytes() - before < 32 * MIB
    assert pool.stats().live_blocks == len(arrays)


@pytest.mark.parametrize("layers", ["", "validate"])
def test_overcommitting_works_as_with_the_default_handler(run_python, layers):
    source = """
        import sys, numpy as np, mc_runtime as mc
        size = mc.find_device("native_cpu").total_bytes // 2
        try:
            [np.zeros(size, np.uint8) for _ in range(4)]
        except MemoryError:
            sys.exit()  # this system does not overcommit
        pool = mc.use_in_numpy()
        small = np.arange(9, dtype=np.uint8)
        arrays = [make(size, np.uint8) for make in (np.zeros, np.empty) * 2]
        assert pool.stats().live_bytes < 2 * size and arrays[2][-1] == 0
        arrays[3][0] = 5
        arrays[3].resize(3, refcheck=False)
        assert arrays[3][0] == 5
        del arrays
        assert pool.stats().live_blocks == 1
    """
    run_python(source, MC_LAYERS=layers)


def test_layers_have_nothing_to_report(run_python, tmp_path):
    source = """
        import concurrent.futures, numpy as np, mc_runtime as mc
        mc.use_in_numpy()
        x = np.zeros(12345) + np.zeros(1 << 20)[:12345]
        x.resize(54321, refcheck=False)
        kept = mc.select(mc.sort(x), x == 0)
        with concurrent.futures.ThreadPoolExecutor(2, initializer=mc.use_in_numpy) as threads:
            sorted_ones = list(threads.map(mc.sort, [x, x]))
        there = mc.to_device(x, mc.find_device("native_cpu"))
        lent = np.from_dlpack(there)
    """
    trace = tmp_path / "trace.csv"
    run_python(source, MC_LAYERS="validate,leaks,trace", MC_TRACE_FILE=str(trace))
    lines = trace.read_text()
    assert ",98760," in lines and lines.count(",allocate,") == lines.count(",free,")


def test_validate_reports_an_overflow_and_the_program_goes_on(run_python):
    source = """
        import ctypes, os, numpy as np, mc_runtime as mc
        os.dup2(1, 2)
        mc.use_in_numpy()
        array = np.empty(100, np.uint8)
        ctypes.memset(array.ctypes.data, 1, 101)
        del array
    """
    assert "wrote past the end" in run_python(source, MC_LAYERS="validate")


@counts_memory
def test_memory_goes_back(pool):
    mc.use_in_numpy(keep_bytes=16 * MIB)
    before = resident_bytes()
    for count, size in ((1, 200 * MIB), (2000, 100_000)):
        arrays = [np.ones(size, np.uint8) for _ in range(count)]
        assert resident_bytes() - before > 150 * MIB
        del arrays
        assert resident_bytes() - before < 100 * MIB


@counts_memory
def test_temporaries_need_no_driver_once_warm(pool):
    mc.use_in_numpy(keep_bytes=16 * MIB)
    array = np.ones(40 * MIB, np.uint8)
    array + 1
    calls = pool.stats().driver_calls
    for _ in range(5):
        array + 1
    assert pool.stats().driver_calls == calls


def test_a_limit_raises_memory_error(pool):
    pool.limit = 64 * MIB
    array = np.arange(5)
    for make in (np.empty, np.zeros, lambda size: array.resize(size, refcheck=False)):
        with pytest.raises(MemoryError):
            make(64 * MIB)
    assert array.tolist() == [0, 1, 2, 3, 4] and np.ones(MIB).sum() == MIB


def test_impossible_sizes(pool):
    for make in (np.empty, np.zeros):
        with pytest.raises(MemoryError):
            make(2**62, np.uint8)


def test_threads_free_each_others_arrays(pool):
    with ThreadPoolExecutor(4, initializer=mc.use_in_numpy) as threads:
        arrays = list(threads.map(lambda i: np.full(i * 97, i), range(400)))
    assert all("mc" in get_handler_name(a) and (a == i).all() for i, a in enumerate(arrays))


@pytest.mark.parametrize("method", ["fork", "spawn", "forkserver"])
def test_multiprocessing(run_python, method):
    source = f"""
        import multiprocessing, numpy as np, mc_runtime as mc
        from numpy._core.multiarray import get_handler_name

        inherited = None

        def work(step):
            if inherited is not None:
                inherited[:] = step
            array = mc.sort(np.arange(10**6)[::-1] * step)
            return get_handler_name(array), array

        if __name__ == "__main__":
            mc.use_in_numpy()
            inherited = mc.sort(np.full(10**6, -1))
            start = None if "{method}" == "fork" else mc.use_in_numpy
            with multiprocessing.get_context("{method}").Pool(2, start) as workers:
                for step, (name, array) in enumerate(workers.map(work, range(4))):
                    assert "mc" in name and (array == np.arange(10**6) * step).all()
            assert (inherited == -1).all()
    """
    run_python(source, MC_ADAPTERS="native_cpu", PYTHONWARNINGS="ignore::DeprecationWarning")


def test_arrays_outlive_the_modules(run_python):
    source = """
        import builtins, os, threading, numpy as np, mc_runtime as mc

        class Late:
            def __init__(self):
                self.array, self.write = np.arange(10**6), os.write
                self.lent = np.from_dlpack(mc.to_device(self.array, mc.find_device("native_cpu")))

            def __del__(self):
                self.write(1, b"%d" % (self.array + self.lent)[-1])

        def churn():
            mc.use_in_numpy()
            while True:
                mc.sort(np.ones(10**4))

        mc.use_in_numpy()
        builtins.late = Late()
        threading.Thread(target=churn, daemon=True).start()
    """
    assert run_python(source) == "1999998"
