"""DLPack's rules for streams, with a producer and a consumer on the simulated driver."""

import mc_runtime as mc
import numpy as np
import pytest
import simulated as cuda


@pytest.fixture
def gpu():
    cuda.set_device(0)
    return mc.find_device("cuda")


class Producer:
    """An array with work pending on a stream of its own."""

    def __init__(self, array):
        self.array, self.stream = array, cuda.new_stream()
        self.__dlpack_device__ = array.__dlpack_device__

    def __dlpack__(self, *, stream, **options):
        event = cuda.create("cuEventCreate", 2)
        cuda.call("cuEventRecord", event, self.stream)
        cuda.call("cuStreamWaitEvent", stream, event, 0)
        return self.array.__dlpack__(**options)


def test_work_follows_the_producer_and_ends_before_the_call_does(gpu):
    producer = Producer(mc.to_device(np.zeros(1000, np.uint8), gpu))
    cuda.fill(producer.array.address, 3, 1000, producer.stream)
    total = mc.reduce(producer)
    assert total.device is gpu and total.__dlpack_device__() == (2, 0)
    assert cuda.read(total.address, 8, cuda.new_stream()) == np.int64(3000).tobytes()


def test_a_lent_array_outlives_its_consumers_work(gpu):
    array = mc.to_device(np.ones(1000, np.uint8), gpu)
    stream = cuda.new_stream()
    capsule = array.__dlpack__(stream=stream)
    reader = cuda.LateReader(array.address, 1000, stream)
    del array, capsule
    others = [mc.to_device(np.zeros(1000, np.uint8), gpu) for _ in range(4)]
    assert reader.saw() == {1} and others


def test_copies_between_devices(gpu):
    array = mc.to_device(mc.to_device(np.arange(5), gpu), mc.find_device("cuda", 1))
    assert array.__dlpack_device__() == (2, 1)
    assert np.from_dlpack(array, device="cpu").tolist() == [0, 1, 2, 3, 4]
    assert np.asarray(mc.to_device(array, array.device)).tolist() == [0, 1, 2, 3, 4]
    with pytest.raises(ValueError, match="copy is forbidden"):
        np.asarray(array, copy=False)
    with pytest.raises(BufferError, match="copy is forbidden"):
        np.from_dlpack(array, device="cpu", copy=False)


def test_mixed_devices_are_refused(gpu):
    host = np.arange(5)
    first, second = mc.to_device(host, gpu), mc.to_device(host, mc.find_device("cuda", 1))
    for keys, values in ((host, first), (first, host), (first, second)):
        with pytest.raises(ValueError, match="one array is on .* and another on"):
            mc.sort_pairs(keys, values)
        with pytest.raises(ValueError, match="one array is on"):
            mc.sort(keys, out=values)
