import pickle

import mc_runtime as mc
import numpy as np
import pytest

MIB = 1 << 20


def test_the_cpu():
    cpu = mc.find_device("native_cpu")
    assert cpu in mc.devices() and mc.default_device() is mc.devices()[0]
    assert (cpu.adapter, cpu.type, cpu.ordinal) == ("native_cpu", "cpu", 0)
    assert cpu.name and cpu.compute_units >= 1 and MIB < cpu.free_bytes <= cpu.total_bytes
    assert pickle.loads(pickle.dumps(cpu)) is cpu


def test_a_missing_device_says_why():
    with pytest.raises(mc.NoDeviceError, match="mc_device_find.*adapters found: native_cpu"):
        mc.find_device("abacus")


def test_statistics_and_limits():
    cpu = mc.find_device("native_cpu")
    pool, data = cpu.pool, np.ones(40 * MIB, np.uint8)
    pool.trim()
    pool.reset_peaks()
    before = pool.stats()
    array = mc.to_device(data, cpu)
    during = pool.stats()
    assert during.live_blocks == before.live_blocks + 1
    assert during.live_bytes == during.peak_live_bytes == before.live_bytes + 40 * MIB
    assert during.reserved_bytes >= 40 * MIB and during.driver_calls > before.driver_calls

    assert pool.limit is None
    pool.limit = 64 * MIB
    with pytest.raises(MemoryError, match=f"mc_alloc.*a limit of {pool.limit}") as caught:
        mc.to_device(data, cpu)
    assert isinstance(caught.value, mc.Error)
    pool.limit = None
    with pytest.raises(ValueError, match="-1"):
        pool.limit = -1

    del array
    pool.trim()
    after = pool.stats()
    assert after.reserved_bytes == before.reserved_bytes < after.peak_reserved_bytes
    pool.reserve(20 * MIB)
    assert pool.stats().reserved_bytes >= 20 * MIB


def test_importing_starts_nothing(run_python):
    run_python("""
        import sys, mc_runtime
        assert "libmc_adapter" not in open("/proc/self/maps").read()
        assert not {"numpy", "torch", "cupy"} & set(sys.modules)
    """)


def test_numpy_needs_the_native_cpu(run_python):
    source = """
        import mc_runtime as mc, pytest
        with pytest.raises(mc.NoDeviceError, match="native_cpu: MC_ADAPTERS leaves it out"):
            mc.use_in_numpy()
    """
    run_python(source, MC_ADAPTERS="!native_cpu")
