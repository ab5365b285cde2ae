"""The hooks that use_in_torch and torch_mem_pool install, called as PyTorch calls them."""

import ctypes
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import mc_runtime as mc
import pytest
import simulated as cuda
from simulated import MIB

c10 = ctypes.CDLL(os.environ["MC_TEST_C10"])
c10.call_hook.restype = ctypes.c_char_p

external = {2}  # the streams that PyTorch did not make, such as the per-thread one


def external_stream():
    external.add(stream := cuda.new_stream())
    return stream


class Allocator:
    def __init__(self, path, alloc, free):
        library = ctypes.CDLL(path)
        self.hooks = {"alloc": library[alloc], "free": library[free]}

    def allocator(self):
        return self

    def __getattr__(self, setter):
        name = setter.removeprefix("set_").removesuffix("_fn")
        return lambda address: self.hooks.update({name: ctypes.c_void_p(address)})

    def call(self, name, *arguments):
        if name == "alloc":
            c10.set_current_stream(ctypes.c_int64(arguments[2]), arguments[2] in external)
        result = ctypes.c_size_t()
        words = (ctypes.c_size_t * 4)(*arguments)
        if thrown := c10.call_hook(self.hooks[name], words, ctypes.byref(result)):
            raise RuntimeError(thrown.decode())
        return result.value


@pytest.fixture(scope="module")
def installed():
    found = {}
    memory = SimpleNamespace(
        CUDAPluggableAllocator=Allocator,
        change_current_allocator=lambda allocator: found.update(whole=allocator),
    )
    torch = SimpleNamespace(
        version=SimpleNamespace(cuda="13.0"),
        cuda=SimpleNamespace(
            memory=memory,
            is_initialized=lambda: True,
            current_device=lambda: 0,
            MemPool=lambda a: a,
        ),
    )
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(sys.modules, "torch", torch)
        with pytest.raises(RuntimeError, match="already uses CUDA"):
            mc.use_in_torch()
        found["segments"] = mc.torch_mem_pool()
        torch.cuda.is_initialized = lambda: False
        mc.use_in_torch()
    return found


@pytest.fixture
def pool():
    cuda.set_device(0)
    pool = mc.find_device("cuda").pool
    pool.trim()
    yield pool
    pool.limit = None
    assert pool.stats().live_blocks == 0


@pytest.fixture
def hooks(installed, pool):
    yield installed["whole"]
    installed["whole"].call("reset")


def overwrite_what_is_free(hooks, size, stream):
    blocks = [hooks.call("alloc", size, 0, stream) for _ in range(4)]
    for block in blocks:
        cuda.fill(block, 9, size, stream)
    cuda.call("cuStreamSynchronize", stream)
    for block in blocks:
        hooks.call("free", block, size, 0, stream)


def test_a_stream_reuses_its_blocks_at_once(hooks):
    for stream in (0, cuda.new_stream(), external_stream()):
        block = hooks.call("alloc", 3 * MIB, 0, stream)
        cuda.fill(block, 1, 3 * MIB, stream)
        hooks.call("free", block, 3 * MIB, 0, stream)
        assert hooks.call("alloc", 3 * MIB, 0, stream) == block
        hooks.call("free", block, 3 * MIB, 0, stream)
    assert hooks.call("alloc", 0, 0, 0) == 0


def test_out_of_memory_is_pytorchs_exception(hooks, pool):
    set_fraction = ctypes.CFUNCTYPE(None, ctypes.c_double, ctypes.c_int)(
        hooks.hooks["memory_fraction"].value
    )
    set_fraction(1 / 256, 0)
    assert pool.limit == mc.find_device("cuda").total_bytes // 256
    with pytest.raises(RuntimeError, match="^OutOfMemoryError: CUDA out of memory. .* a limit of"):
        hooks.call("alloc", pool.limit + 1, 0, 0)
    set_fraction(1, 0)
    assert pool.limit is None
    hooks.call("free", hooks.call("alloc", MIB, 0, 0), MIB, 0, 0)


def test_other_failures_are_plain_errors(hooks):
    with pytest.raises(RuntimeError, match="^Error: mc_device_find"):
        hooks.call("alloc", 1, 7, 0)


@pytest.mark.parametrize("size", [1000, 3 * MIB])
@pytest.mark.parametrize("reader_device", [0, 1])
@pytest.mark.parametrize("new_stream", [int, cuda.new_stream, external_stream, lambda: 2])
def test_a_recorded_stream_keeps_the_block(hooks, size, reader_device, new_stream):
    own = cuda.new_stream()
    block = hooks.call("alloc", size, 0, own)
    cuda.fill(block, 1, size, own)
    cuda.call("cuStreamSynchronize", own)

    cuda.set_device(reader_device)
    other = new_stream()
    hooks.call("free", hooks.call("alloc", 1, reader_device, other), 1, reader_device, other)
    reader = cuda.LateReader(block, size, other)
    hooks.call("record_stream", block, other)

    cuda.set_device(0)
    hooks.call("free", block, size, 0, own)
    overwrite_what_is_free(hooks, size, own)
    cuda.set_device(reader_device)
    assert reader.saw() == {1}


def test_a_use_on_an_external_stream_ends(hooks, pool):
    block, other = hooks.call("alloc", MIB, 0, 0), external_stream()
    hooks.call("record_stream", block, other)
    hooks.call("free", block, MIB, 0, 0)
    cuda.call("cuStreamDestroy_v2", other)
    cuda.drain()
    for _ in range(9):  # the driver says "not ready" a few times
        hooks.call("alloc", 0, 0, 0)
    assert pool.stats().live_blocks == 0


@pytest.mark.parametrize("dropped_first", [False, True])
def test_an_external_stream_may_be_destroyed(hooks, pool, dropped_first):
    pool.limit, size = 64 * MIB, 40 * MIB
    stream, other = external_stream(), cuda.new_stream()
    block = hooks.call("alloc", size, 0, stream)
    cuda.fill(block, 1, MIB, stream)
    reader = cuda.LateReader(block, MIB, stream)
    steps = [
        lambda: cuda.call("cuStreamDestroy_v2", stream),
        lambda: hooks.call("free", block, size, 0, stream),
    ]
    for step in reversed(steps) if dropped_first else steps:
        step()

    # Only that block's memory can serve this.
    again = hooks.call("alloc", size, 0, other)
    cuda.fill(again, 9, size, other)
    cuda.call("cuStreamSynchronize", other)
    cuda.drain()
    reader.stream = other
    assert reader.saw() == {1}
    hooks.call("free", again, size, 0, other)


def test_pytorchs_own_streams_free_at_once(hooks, pool):
    stream = cuda.new_stream()
    hooks.call("free", hooks.call("alloc", MIB, 0, stream), MIB, 0, stream)
    assert pool.stats().live_blocks == 0


def test_a_per_thread_streams_block_is_dropped_elsewhere(hooks):
    def make():
        cuda.set_device(0)
        block = hooks.call("alloc", MIB, 0, 2)
        cuda.fill(block, 1, MIB, 2)
        return block, cuda.LateReader(block, MIB, 2)

    with ThreadPoolExecutor(1) as thread:
        block, reader = thread.submit(make).result()
        hooks.call("free", block, MIB, 0, 2)
        for stream in (2, cuda.new_stream(), 0):
            overwrite_what_is_free(hooks, MIB, stream)
        assert thread.submit(reader.saw).result() == {1}


def test_recording_foreign_memory_does_nothing(hooks):
    foreign = cuda.create("cuMemAlloc_v2", 256)
    hooks.call("record_stream", foreign, cuda.new_stream())
    with pytest.raises(RuntimeError, match="^Error: mc_block_query"):
        hooks.call("base_alloc", foreign, 0)


def test_base_and_empty_cache(hooks, pool):
    block, size = hooks.call("alloc", 5 * MIB, 0, 0), ctypes.c_size_t()
    assert hooks.call("base_alloc", block + MIB, ctypes.addressof(size)) == block
    assert size.value == 5 * MIB
    hooks.call("free", block, 5 * MIB, 0, 0)
    assert pool.stats().reserved_bytes >= 5 * MIB
    hooks.call("reset")
    assert pool.stats().reserved_bytes == 0


@pytest.mark.parametrize("new_stream", [cuda.new_stream, external_stream])
def test_a_graph_keeps_its_blocks(hooks, new_stream):
    stream, graph = new_stream(), ctypes.c_void_p()
    cuda.call("cuStreamBeginCapture_v2", stream, 0)
    scratch = hooks.call("alloc", MIB, 0, stream)
    cuda.fill(scratch, 1, MIB, stream)
    hooks.call("free", scratch, MIB, 0, stream)
    cuda.call("cuStreamEndCapture", stream, ctypes.byref(graph))
    instance = cuda.create("cuGraphInstantiateWithFlags", graph, 0)
    cuda.call("cuGraphDestroy", graph)
    hooks.call("reset")

    block = hooks.call("alloc", MIB, 0, stream)
    cuda.fill(block, 2, MIB, stream)
    cuda.call("cuGraphLaunch", instance, stream)
    assert set(cuda.read(block, MIB, stream)) == {2}
    hooks.call("free", block, MIB, 0, stream)
    cuda.call("cuGraphExecDestroy", instance)
    cuda.drain()


def test_threads_with_streams_of_their_own(hooks):
    def work(value):
        cuda.set_device(0)
        stream = cuda.new_stream()
        block = hooks.call("alloc", 4096, 0, stream)
        cuda.fill(block, value, 4096, stream)
        return block, stream

    with ThreadPoolExecutor(4) as threads:
        made = list(threads.map(work, range(100)))
    for value, (block, stream) in enumerate(made):
        assert set(cuda.read(block, 4096, stream)) == {value}
        hooks.call("free", block, 4096, 0, stream)


@pytest.mark.parametrize("setting", ["MC_POOL_GROWTH=chunks", "MC_DOUBLES_VIRTUAL_MEMORY=0"])
def test_segments_are_never_parts_of_chunks(run_python, setting):
    source = """
        import sys, unittest.mock, mc_runtime as mc, pytest
        sys.modules["torch"] = torch = unittest.mock.Mock(__version__="2")
        torch.cuda.current_device.return_value = 0
        with pytest.raises(mc.UnsupportedError, match="chunks"):
            mc.torch_mem_pool()
        with pytest.raises(mc.UnsupportedError, match="lacks libc10_cuda.so"):
            mc.use_in_torch()
    """
    run_python(source, **dict([setting.split("=")]))


def test_segments_fail_with_null(installed, pool):
    pool.limit = 64 * MIB
    assert installed["segments"].call("alloc", 66 * MIB, 0, 0) == 0


def test_freeing_a_segment_waits_for_streams_that_were_never_named(installed, pool):
    segments, unknown = installed["segments"], cuda.new_stream()
    segment = segments.call("alloc", 2 * MIB, 0, 0)
    assert segment % 512 == 0 and pool.stats().live_bytes == 2 * MIB
    cuda.fill(segment, 1, 2 * MIB, unknown)
    cuda.call("cuStreamSynchronize", unknown)
    reader = cuda.LateReader(segment, 2 * MIB, unknown)
    segments.call("free", segment, 2 * MIB, 0, 0)
    overwrite_what_is_free(installed["whole"], 2 * MIB, cuda.new_stream())
    assert reader.saw() == {1}
