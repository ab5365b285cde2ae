"""Arrays of every layout are read rightly or refused, and results can be used."""

import ctypes
import gc
import pickle
import sys
import threading
import types
import weakref

import mc_runtime as mc
import numpy as np
import pytest

BASE = np.random.default_rng(2).integers(0, 999, 24, dtype=np.int32)


def read_only(array):
    array = array.copy()
    array.flags.writeable = False
    return array


def on_host(array):
    return mc.to_device(array, mc.find_device("native_cpu"))


@pytest.fixture
def pool():
    gc.collect()  # tracebacks of earlier tests may hold blocks
    return mc.find_device("native_cpu").pool


def in_record(array):
    records = np.zeros(len(array), "u1,i4")
    records["f1"] = array
    return records["f1"]


AWKWARD = {
    "strided": BASE[::3],
    "reversed": BASE[::-1],
    "broadcast": np.broadcast_to(BASE[3], 9),
    "big-endian": BASE.astype(">i4"),
    "misaligned": np.frombuffer(bytearray(b"x" + BASE.tobytes()), np.int32, offset=1),
    "field": in_record(BASE),
    "read-only": read_only(BASE),
}


class Foreign:
    """An array of a library that the package does not know."""

    def __init__(self, array, place=(1, 0)):
        self.array, self.place = array, place

    def __dlpack__(self, **options):
        return self.array.__dlpack__(**options)

    def __dlpack_device__(self):
        return self.place


class Old(Foreign):
    def __dlpack__(self, stream=None):
        return self.array.__dlpack__()


@pytest.mark.parametrize("array", AWKWARD.values(), ids=AWKWARD)
def test_awkward_arrays_are_read_but_not_written(array):
    before = array.tolist()
    assert mc.sort(array).tolist() == sorted(before)
    assert on_host(array).tolist() == before
    with pytest.raises((BufferError, ValueError)):
        mc.sort(array, out=array)
    assert array.tolist() == before


def test_fortran_order_is_read_by_rows():
    matrix = np.asfortranarray(BASE.reshape(4, 6))
    flags = np.array([True, False, False, True])
    assert mc.select(matrix, flags).tolist() == matrix[flags].tolist()


REFUSED = [
    (TypeError, "__dlpack__", lambda: mc.reduce([1, 2])),
    (TypeError, "mask", lambda: mc.reduce(np.ma.array([1, 2], mask=[0, 1]))),
    (TypeError, "object", lambda: mc.reduce(np.array([None]))),
    (TypeError, "datetime", lambda: mc.sort(np.zeros(2, "M8[s]"))),
    (TypeError, "complex", lambda: mc.reduce(np.zeros(2, complex))),
    (BufferError, "IEEE", lambda: mc.reduce(np.zeros(2, np.longdouble))),
    (TypeError, "none of the types", lambda: mc.reduce(BASE, dtype=str)),
    (TypeError, "bool", lambda: mc.scan(BASE > 0, out=BASE > 0)),
    (ValueError, "cannot hold", lambda: mc.reduce(BASE, dtype="int8")),
    (ValueError, "op is", lambda: mc.reduce(BASE, "mean")),
    (ValueError, "1 dimension", lambda: mc.sort(BASE.reshape(4, 6))),
    (ValueError, "1 dimension", lambda: mc.scan(np.array(1))),
    (ValueError, "24 items", lambda: mc.scan(BASE, keys=BASE[1:])),
    (ValueError, "23 rows", lambda: mc.select(BASE, BASE[1:] > 0)),
    (ValueError, "24 rows", lambda: mc.sort_pairs(BASE, np.array(1))),
    (TypeError, "flags", lambda: mc.select(BASE, BASE)),
    (ValueError, "out must be", lambda: mc.sort(BASE, out=BASE[1:].copy())),
    (ValueError, "out must be", lambda: mc.sort(BASE, out=np.zeros(24, np.float32))),
    (ValueError, "overlap", lambda: mc.scan(BASE[1:], out=BASE[:-1])),
    (ValueError, "overlap", lambda: mc.transform(BASE, "return x;", data=BASE, out=BASE)),
    (TypeError, "offsets", lambda: mc.segmented_reduce(BASE, np.array([0, 24], np.int32))),
    (ValueError, "offsets", lambda: mc.segmented_reduce(BASE, np.arange(0))),
    (ValueError, "offsets", lambda: mc.segmented_reduce(BASE, np.array([0, 25]))),
    (ValueError, "offsets", lambda: mc.sort(BASE, offsets=np.array([-1, 3]))),
    (ValueError, "offsets", lambda: mc.sort(BASE, offsets=np.array([0, 5, 4]))),
    (ValueError, "bit", lambda: mc.sort(BASE, bits=(0, 33))),
    (ValueError, "bits", lambda: mc.sort(BASE, bits=(0, 2**32 + 1))),
    (ValueError, "whole order", lambda: mc.sort(BASE, descending=True, before="return a < b;")),
    (ValueError, "k is", lambda: mc.top_k(BASE, 25)),
    (TypeError, "merged", lambda: mc.merge(BASE, BASE.astype(np.float32))),
    (ValueError, "bins", lambda: mc.histogram_even(BASE, 0, 0, 9)),
    (ValueError, "less than", lambda: mc.histogram_even(BASE, 2, 9, 0)),
    (ValueError, "equal compares", lambda: mc.scan(BASE, equal="return 1;")),
    (ValueError, "op is", lambda: mc.reduce(BASE, ["sum"])),
    (ValueError, "bit", lambda: mc.sort(BASE * 0, bits=(0, 33), out=BASE)),
    (ValueError, "channels", lambda: mc.histogram_channels(BASE, [[0, 1]] * 24)),
    (ValueError, "cannot hold", lambda: mc.scan(BASE, initial=0.5)),
    (ValueError, "null", lambda: mc.select(BASE, "return 1;\0")),
    (mc.BuildError, "nonsense", lambda: mc.select(BASE, "return nonsense;")),
    (BufferError, "contiguous", lambda: mc.sort(Foreign(BASE[::2]))),
    (BufferError, "device type 10", lambda: mc.sort(Foreign(BASE, (10, 0)))),
    (ValueError, "read-only", lambda: mc.sort(BASE, out=Old(BASE))),
    (BufferError, "out must be contiguous", lambda: mc.sort(BASE[:12], out=BASE[::2])),
    (BufferError, "scalar", lambda: mc.transform(np.array(1), "return x;", out=np.int64(1))),
    (ValueError, "data is for", lambda: mc.select(BASE, BASE > 0, data=BASE)),
    (ValueError, "data is for", lambda: mc.partition(BASE, BASE > 0, data=BASE)),
    (ValueError, "bits", lambda: mc.sort(BASE, bits=(0, 3, 9))),
    (ValueError, "too many", lambda: mc.merge_pairs((BASE, BASE, BASE), (BASE, BASE))),
    (ValueError, "destination must be", lambda: mc.copy_batch([(BASE, BASE * 0.0)])),
    (ValueError, "destination is read-only", lambda: mc.copy_batch([(read_only(BASE), BASE)])),
    (ValueError, "not 1 items", lambda: mc.copy_batch([(BASE, BASE * 0), (BASE,)])),
    (TypeError, "edges is", lambda: mc.histogram_range(BASE, 5)),
    (TypeError, "real number", lambda: mc.histogram_even(BASE, 2, "0", "9")),
    (TypeError, "is a Device", lambda: mc.to_device(BASE, "native_cpu")),
    (TypeError, "keep_bytes", lambda: mc.use_in_numpy(1 << 20)),
    (TypeError, "Buffer", lambda: mc.reduce(mc.Array(BASE, on_host(BASE).device))),
    (AttributeError, None, lambda: setattr(on_host(BASE), "device", None)),
    (ValueError, "out must be", lambda: mc.sort(on_host(BASE), out=on_host(BASE[1:]))),
]


@pytest.mark.parametrize(("error", "message", "call"), REFUSED)
def test_refusals(error, message, call):
    before = BASE.copy()
    with pytest.raises(error, match=message):
        call()
    assert (BASE == before).all()


@pytest.mark.parametrize("kind", [Foreign, Old])
def test_an_unknown_library_gets_an_array_that_it_can_take(kind, pool):
    live = pool.stats().live_blocks
    result = mc.sort(kind(BASE))
    view = np.from_dlpack(result)
    assert view.ctypes.data == result.address
    result.__dlpack__()  # a capsule that nobody takes
    del result
    assert view.tolist() == sorted(BASE) and pool.stats().live_blocks == live + 1
    del view
    assert pool.stats().live_blocks == live


def test_a_library_with_a_namespace_gets_its_own_array():
    array = Foreign(BASE)
    array.__array_namespace__ = lambda: types.SimpleNamespace(
        from_dlpack=lambda result: Foreign(np.from_dlpack(result))
    )
    assert mc.sort(array).array.tolist() == sorted(BASE)


def test_inputs_are_given_back():
    array = BASE.copy()
    references = sys.getrefcount(array)
    mc.sort_pairs(array, array)
    mc.copy_batch([(array, BASE)])
    with pytest.raises(ValueError):
        mc.copy_batch([(array, BASE), (BASE[1:], array)])
    with pytest.raises(ValueError):
        mc.top_k(array, 99)
    gc.collect()
    assert sys.getrefcount(array) == references


def test_offsets_are_not_overwritten():
    offsets = np.array([0, 2, 3])
    with pytest.raises(ValueError, match="overlap"):
        mc.sort(np.array([9, 8, 7]), offsets=offsets, out=offsets)
    assert offsets.tolist() == [0, 2, 3]


@pytest.mark.parametrize("dtype", ["f8", "double", np.longlong, np.dtype("q"), np.intp, int])
def test_spellings_of_types(dtype):
    assert mc.reduce(BASE, dtype=dtype).dtype == dtype


def test_arrays_that_only_look_plain():
    subclass = BASE.view(type("Subclass", (np.ndarray,), {}))
    for array in (subclass, pickle.loads(pickle.dumps(BASE)), BASE.astype(np.longlong)):
        assert mc.select(array, BASE > 500).tolist() == BASE[BASE > 500].tolist()
        assert mc.sort_pairs(BASE, array)[1].tolist() == sorted(BASE)


def test_a_result_of_no_dimensions_is_an_input():
    assert mc.reduce(mc.reduce(BASE)) == on_host(mc.reduce(BASE)).tolist() == BASE.sum()


def test_numpy_takes_an_array_as_it_takes_its_own():
    array = on_host(BASE)
    assert np.asarray(array).ctypes.data == array.address
    assert np.array(array).ctypes.data != array.address
    assert np.asarray(array, float).tolist() == np.array(array).tolist() == BASE.tolist()


def test_arrays_outlive_their_thread_and_leave_nothing(pool):
    made = []
    live = pool.stats().live_blocks
    thread = threading.Thread(target=lambda: made.append(mc.select(on_host(BASE), BASE > 500)))
    thread.start()
    thread.join()
    kept = BASE[BASE > 500]
    assert mc.sort(made[0]).tolist() == sorted(kept)
    assert mc.reduce(made.pop()).tolist() == kept.sum()
    assert pool.stats().live_blocks == live


@pytest.mark.parametrize("dtype", ["i1", "u1", "i2", "u2", "i4", "u4"])
def test_histograms_of_a_whole_type_need_no_wider_copy(dtype, pool):
    low, high = np.iinfo(dtype).min, np.iinfo(dtype).max + 1
    samples = np.append(np.linspace(low, high - 1, 999), [high - 1] * 3).astype(dtype)
    pool.reset_peaks()
    channels = mc.histogram_channels(samples.reshape(-1, 2), [mc.EvenBins(16, low, high)] * 2)
    assert pool.stats().peak_live_bytes == pool.stats().live_bytes
    assert channels[1].tolist() == np.histogram(samples[1::2], 16, (low, high))[0].tolist()
    for bins in (1, 2, 3, 256):
        expected = np.bincount((samples.astype(int) - low) * bins // (high - low), minlength=bins)
        assert mc.histogram_even(samples, bins, low, high).tolist() == expected.tolist()


def test_results_own_their_memory():
    kept = mc.select(BASE, BASE > 500)
    assert kept.flags.owndata and kept.flags.writeable
    for make in (mc.sort, mc.scan, lambda x: mc.select(x, x > 500)):
        result = weakref.ref(make(BASE))
        assert result() is None


@pytest.mark.skipif(np.__version__ < "2.1", reason="its from_dlpack cannot ask for a copy")
def test_a_copy_is_made_only_when_asked_for():
    array = mc.to_device(BASE.reshape(2, 3, 4), mc.find_device("native_cpu"))
    assert array.tolist() == BASE.reshape(2, 3, 4).tolist()
    copy = np.from_dlpack(array, copy=True)
    assert copy.ctypes.data != array.address and copy.tolist() == array.tolist()


def test_bfloat16():
    # NumPy has no such type, so the capsule of 16-bit integers gets its code.
    bits = (np.array([1.5, -2, 256], np.float32).view(np.uint32) >> 16).astype(np.uint16)

    class Brain(Old):
        def __dlpack__(self, stream=None):
            capsule = self.array.__dlpack__()
            address = ctypes.PYFUNCTYPE(ctypes.c_size_t, ctypes.py_object, ctypes.c_char_p)(
                ("PyCapsule_GetPointer", ctypes.pythonapi)
            )(capsule, b"dltensor")
            ctypes.c_uint8.from_address(address + 20).value = 4
            return capsule

    assert mc.sort(Brain(bits)).tolist() == [-2, 1.5, 256]
    assert mc.histogram_range(Brain(bits), [-2, 1.5, 1.51, 999]).tolist() == [1, 1, 1]


def test_long_work_releases_the_gil():
    # With this interval, the other thread runs only when this one lets go of the GIL.
    keys = mc.to_device(np.arange(200_000), mc.find_device("native_cpu"))
    interval, go, ran = sys.getswitchinterval(), threading.Event(), []
    thread = threading.Thread(target=lambda: ran.append(go.wait()))
    sys.setswitchinterval(1000)
    try:
        thread.start()
        go.set()
        assert any(mc.sort(keys, out=keys) and ran for _ in range(20_000))
    finally:
        sys.setswitchinterval(interval)
        thread.join()
