"""CuPy under use_in_cupy, on a GPU."""

import cupy
import mc_runtime as mc
import pytest


@pytest.fixture(autouse=True)
def pool():
    mc.use_in_cupy()
    return mc.find_device("cuda").pool


def test_arrays_come_from_the_pool(pool):
    array = cupy.arange(10**6)
    assert pool.stats().live_bytes >= array.nbytes and int(array.sum()) == 499999500000


def test_out_of_memory():
    with pytest.raises(cupy.cuda.memory.OutOfMemoryError):
        cupy.empty(1 << 40, cupy.uint8)


def test_arrays_cross_streams_that_come_and_go():
    totals = []
    for step in range(50):
        first, second = (cupy.cuda.Stream(non_blocking=True) for _ in range(2))
        with first:
            array = cupy.full(10**7, step)
        second.wait_event(first.record())
        with second:
            totals.append(sum(array.sum() for _ in range(5)))
        mc.record_stream(array, second)
        with first:
            del array
            cupy.full(10**7, -1)
    cupy.cuda.Device().synchronize()
    assert [int(total) for total in totals] == [5 * 10**7 * step for step in range(50)]
