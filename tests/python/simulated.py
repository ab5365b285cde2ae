"""The simulated CUDA driver, used as a framework would use the real one.

Its streams run only when something waits for them, so a missing order shows as wrong data.
"""

import ctypes
import os
from ctypes import byref, c_size_t, c_void_p

import pytest

if "MC_DOUBLES_RECORD" not in os.environ:
    pytest.skip("the simulated driver is not set up", allow_module_level=True)

MIB = 1 << 20
_driver = ctypes.CDLL("libcuda.so.1")


def call(name, *arguments):
    words = [c_size_t(each) if isinstance(each, int) else each for each in arguments]
    assert _driver[name](*words) == 0, name


def create(name, *arguments):
    handle = c_void_p()
    call(name, byref(handle), *arguments)
    return handle.value


def set_device(ordinal):
    call("cuInit", 0)
    call("cuCtxSetCurrent", create("cuDevicePrimaryCtxRetain", ordinal))


def new_stream():
    return create("cuStreamCreate", 1)


def fill(address, value, size, stream):
    call("cuMemsetD8Async", address, value, size, stream)


def read(address, size, stream):
    content = ctypes.create_string_buffer(size)
    call("cuMemcpyAsync", content, address, size, stream)
    call("cuStreamSynchronize", stream)
    return content.raw


def has_finished(event):
    return _driver.cuEventQuery(c_void_p(event)) == 0


def is_captured(stream):
    status = ctypes.c_int()
    call("cuStreamIsCapturing", stream, byref(status))
    return status.value != 0


class LateReader:
    """A copy from a block that is queued on a stream, and has not run yet."""

    def __init__(self, address, size, stream):
        self.size, self.stream = size, stream
        self.copy = create("cuMemAlloc_v2", size)
        call("cuMemcpyAsync", self.copy, address, size, stream)

    def saw(self):
        content = read(self.copy, self.size, self.stream)
        call("cuMemFree_v2", self.copy)
        return set(content)


def drain():
    _driver.mc_doubles_drain()
