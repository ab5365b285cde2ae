"""The real PyTorch: its CPU tensors, and its allocators on the simulated driver."""

import os

import mc_runtime as mc
import numpy as np
import pytest
import torch


def test_awkward_tensors():
    matrix = torch.arange(12.0).reshape(3, 4)
    assert mc.sort(matrix[:, 1], descending=True).tolist() == [9, 5, 1]
    assert mc.select(matrix.T, np.array([True, False] * 2)).tolist() == matrix.T[::2].tolist()
    assert mc.reduce(matrix[1, 1].expand(7)) == 35
    pair = torch.tensor([1 + 2j])
    assert mc.reduce(pair.conj().imag) == -2
    assert mc.select(pair.conj(), torch.tensor([True])).tolist() == [1 - 2j]
    brain = mc.sort(torch.tensor([2, -1.5], dtype=torch.bfloat16))
    assert (brain.dtype, brain.tolist()) == (torch.bfloat16, [-1.5, 2])
    assert mc.scan(torch.ones(3), dtype=torch.float64).dtype == torch.float64
    assert torch.from_dlpack(mc.to_device(matrix, mc.find_device("native_cpu"))).equal(matrix)


def test_refused_tensors():
    with pytest.raises(TypeError, match="sparse"):
        mc.reduce(torch.eye(2).to_sparse())
    with pytest.raises(BufferError, match="meta"):
        mc.reduce(torch.empty(2, device="meta"))
    with pytest.raises(TypeError, match="not supported"):
        mc.reduce(torch.zeros(2, dtype=torch.float8_e4m3fn))


def test_autograd_is_not_deceived():
    weights, inputs = torch.ones(3, requires_grad=True), torch.tensor([3.0, 1, 2])
    with pytest.raises(ValueError, match="detach"):
        mc.reduce(weights)
    with torch.no_grad():
        assert mc.reduce(weights) == 3
    loss = (weights * inputs).sum()
    mc.sort(inputs, out=inputs)
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        loss.backward()


@pytest.fixture
def run_on_cuda(run_python):
    return lambda source: run_python(
        source, LD_PRELOAD=os.environ["MC_TEST_CUDART"], PYTHONWARNINGS="ignore"
    )


def test_in_place_of_the_allocator(run_on_cuda):
    run_on_cuda("""
        import mc_runtime as mc, pytest, torch

        mc.use_in_torch()
        mc.use_in_torch()
        pool, size = mc.find_device("cuda").pool, 1 << 20
        ones, zeros = torch.ones(size), torch.zeros(size)
        tensor = ones.cuda()
        assert pool.stats().live_bytes == 4 * size

        side = torch.cuda.Stream()
        with torch.cuda.stream(side):
            copy = tensor.clone()
        tensor.record_stream(side)
        del tensor
        others = [zeros.cuda() for _ in range(3)]
        with torch.cuda.stream(side):
            assert copy.cpu().equal(ones)

        torch.cuda.set_per_process_memory_fraction(1 / 256)
        with pytest.raises(torch.OutOfMemoryError, match="^CUDA out of memory.*a limit of 67108864"):
            torch.empty(64 * size, device="cuda")
        with pytest.raises(RuntimeError, match="does not yet support getDeviceStats"):
            torch.cuda.memory_allocated()
        with pytest.raises(RuntimeError, match="does not yet support shareIPcHandle"):
            copy.untyped_storage()._share_cuda_()
        del copy, others
        torch.cuda.empty_cache()
        assert pool.stats().reserved_bytes == 0

        with torch.cuda.stream(side):
            keys = torch.tensor([3, 1, 2]).cuda().clone()
            ordered = mc.sort(keys)
            assert ordered.is_cuda and ordered.tolist() == [1, 2, 3]
            assert mc.select(keys, "return x > 1;").tolist() == [3, 2]
            with pytest.raises(TypeError, match="one library"):
                mc.sort_pairs(keys, mc.to_device(keys, mc.find_device("cuda")))
            assert torch.from_dlpack(mc.to_device(keys, mc.find_device("cuda"))).tolist() == [3, 1, 2]
    """)


def test_an_external_stream_is_destroyed(run_on_cuda):
    run_on_cuda("""
        import mc_runtime as mc, simulated, torch

        mc.use_in_torch()
        pool = mc.find_device("cuda").pool
        with torch.cuda.stream(torch.cuda.Stream()):
            torch.empty(9, device="cuda")
        assert pool.stats().live_blocks == 0

        handle = simulated.new_stream()
        with torch.cuda.stream(torch.cuda.ExternalStream(handle)):
            tensor = torch.arange(1000).cuda().clone()
        simulated.call("cuStreamDestroy_v2", handle)
        torch.cuda.synchronize()
        assert tensor.tolist() == list(range(1000))
        del tensor
        torch.cuda.empty_cache()
        assert pool.stats().reserved_bytes == 0
    """)


def test_as_a_mem_pool(run_on_cuda):
    run_on_cuda("""
        import mc_runtime as mc, pytest, torch

        pool, segments = mc.find_device("cuda").pool, mc.torch_mem_pool()
        with torch.cuda.use_mem_pool(segments):
            tensor = torch.arange(1000).cuda()
            assert pool.stats().live_bytes == torch.cuda.memory_reserved() > 0
            assert torch.cuda.memory_allocated() == 8192
            pool.limit = 64 << 20
            with pytest.raises(torch.OutOfMemoryError):
                torch.empty(1 << 26, device="cuda")
        assert tensor.tolist() == list(range(1000))
        with pytest.raises(RuntimeError, match="CUDA error"):
            tensor.untyped_storage()._share_cuda_()
        with pytest.raises(RuntimeError, match="already uses CUDA"):
            mc.use_in_torch()
        del tensor, segments
        torch.cuda.empty_cache()
        assert pool.stats().live_blocks == 0

        with torch.cuda.use_mem_pool(mc.torch_mem_pool()):
            kept_until_exit = torch.empty(9, device="cuda")
    """)


@pytest.mark.parametrize("start", ["mc.use_in_torch()", "mc.torch_mem_pool()"])
def test_graphs(run_on_cuda, start):
    run_on_cuda(f"""
        import mc_runtime as mc, torch

        segments = {start}
        source, graph = torch.zeros(1 << 20).cuda(), torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph, pool=segments and segments.id):
            result = source.clone().clone()
        assert mc.find_device("cuda").pool.stats().live_bytes >= 4 << 20
        torch.cuda.empty_cache()
        bystanders = [torch.full((1 << 20,), 7.0).cuda() for _ in range(4)]
        source.copy_(torch.ones(1 << 20))
        graph.replay()
        assert (result.cpu() == 1).all() and all((each.cpu() == 7).all() for each in bystanders)
    """)
