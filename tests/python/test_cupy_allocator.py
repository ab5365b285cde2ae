"""use_in_cupy, with CuPy's own memory classes where it is installed."""

import importlib.util
import sys
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import cupy_stand_in
import mc_runtime as mc
import pytest
import simulated as cuda
from cupy_stand_in import Stream
from simulated import MIB


@pytest.fixture
def cupy(monkeypatch):
    cuda.set_device(0)
    installed = importlib.util.find_spec("cupy")
    cupy = importlib.import_module("cupy") if installed else cupy_stand_in.whole_module()
    monkeypatch.setitem(sys.modules, "cupy", cupy)
    for name, value in cupy_stand_in.RUNTIME.items():
        monkeypatch.setattr(cupy.cuda, name, value, raising=bool(installed))
    own_pool = SimpleNamespace(free_all_blocks=lambda: None)
    monkeypatch.setattr(cupy, "get_default_memory_pool", lambda: own_pool, raising=bool(installed))
    return cupy


@pytest.fixture
def pool():
    pool = mc.find_device("cuda").pool
    pool.trim()
    yield pool
    pool.limit = None


@pytest.fixture
def alloc(cupy, pool):
    allocators = []
    cupy.cuda.set_allocator = allocators.append
    mc.use_in_cupy()
    yield allocators[0]
    cuda.drain()
    for _ in range(9):  # the driver says "not ready" a few times
        allocators[0](0)
    assert pool.stats().live_blocks == 0


def filled(alloc, stream):
    with stream:
        memory = alloc(3 * MIB)
        cuda.fill(memory.ptr, 1, 3 * MIB, stream.ptr)
        cuda.call("cuStreamSynchronize", stream.ptr)
    return memory


def overwrite_what_is_free(alloc, stream):
    with stream:
        for memory in [alloc(3 * MIB) for _ in range(4)]:
            cuda.fill(memory.ptr, 9, 3 * MIB, stream.ptr)
        cuda.call("cuStreamSynchronize", stream.ptr)
        del memory


def test_a_stream_reuses_its_blocks_at_once(alloc):
    for stream in (Stream.null, Stream()):
        with stream:
            first, second = (alloc(3 * MIB).ptr for _ in range(2))
        assert first == second != 0
    assert alloc(0).ptr == 0


def test_another_stream_does_not_get_a_block_early(alloc):
    own = Stream()
    memory = filled(alloc, own)
    reader = cuda.LateReader(memory.ptr, 3 * MIB, own.ptr)
    with own:
        del memory
    overwrite_what_is_free(alloc, Stream())
    assert reader.saw() == {1}


@pytest.mark.parametrize("recorded", [False, True])
def test_a_block_crosses_streams(alloc, recorded):
    own, other = Stream(), Stream()
    memory = filled(alloc, own)
    reader = cuda.LateReader(memory.ptr, 3 * MIB, other.ptr)
    if recorded:
        mc.record_stream(SimpleNamespace(data=memory), other)
    with own if recorded else other:
        del memory
    overwrite_what_is_free(alloc, own)
    assert reader.saw() == {1}


def test_a_per_thread_streams_block_is_dropped_elsewhere(alloc):
    def make():
        cuda.set_device(0)
        memory = filled(alloc, Stream.ptds)
        return [memory], cuda.LateReader(memory.ptr, 3 * MIB, 2)

    with ThreadPoolExecutor(1) as thread:
        memories, reader = thread.submit(make).result()
        with Stream.ptds:
            memories.clear()
        overwrite_what_is_free(alloc, Stream.ptds)
        assert thread.submit(reader.saw).result() == {1}


def test_streams_come_and_go(alloc, pool):
    for _ in range(200):
        memory = filled(alloc, Stream())
    del memory
    assert pool.stats().reserved_bytes < 128 * MIB
    pool.trim()


def test_out_of_memory_is_cupys_exception(cupy, alloc, pool):
    pool.limit = 64 * MIB
    cycle = [alloc(40 * MIB)]
    cycle.append(cycle)
    with pytest.raises(cupy.cuda.memory.OutOfMemoryError) as caught:
        alloc(40 * MIB)
    assert "a limit of" in str(caught.value.__cause__)

    # Neither garbage nor a block that is held back for another stream stands in the way.
    mc.record_stream(SimpleNamespace(data=cycle[0]), Stream())
    del cycle, caught
    assert alloc(40 * MIB).ptr
