"""The real CuPy's arrays, streams and graphs, under the plugin cupy_on_simulated."""

import cupy
import mc_runtime as mc
import numpy as np
import pytest
import simulated as cuda

ONES = np.ones(1 << 20, np.uint8)


@pytest.fixture
def pool():
    pool = mc.find_device("cuda").pool
    yield pool
    pool.limit = None


def new_stream():
    return cupy.cuda.Stream(non_blocking=True)


@pytest.mark.parametrize("recorded", [False, True])
def test_an_array_crosses_streams(recorded):
    own, other = new_stream(), new_stream()
    with own:
        array = cupy.array(ONES)
    own.synchronize()
    reader = cuda.LateReader(array.data.ptr, ONES.size, other.ptr)
    if recorded:
        mc.record_stream(array[5:], other)
    with own if recorded else other:
        del array
    with own:
        nines = [cupy.array(ONES * 9) for _ in range(4)]
    own.synchronize()
    assert reader.saw() == {1} and len(nines) == 4


def test_an_array_outlives_its_stream_object():
    with new_stream():
        ordered = mc.sort(cupy.array([3, 1, 2]))
    cupy.cuda.Device().synchronize()
    assert ordered.tolist() == [1, 2, 3]


def test_out_of_memory(pool):
    pool.limit = 64 << 20
    with pytest.raises(cupy.cuda.memory.OutOfMemoryError, match="limit set to: 67,108,864"):
        cupy.empty(65 << 20, np.uint8)


def test_a_graph_keeps_its_memory(pool):
    with new_stream() as stream:
        source = cupy.array(ONES[:999])
        mc.transform(source, "return x;")
        stream.synchronize()
        stream.begin_capture()
        result = mc.transform(mc.transform(source, "return x;"), "return x;")
        graph = stream.end_capture()
        pool.trim()
        nines = [cupy.array(ONES[:999] * 9) for _ in range(4)]
        graph.launch(stream)
        assert (result.get() == 1).all() and all((each.get() == 9).all() for each in nines)
