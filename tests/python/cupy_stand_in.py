"""CuPy's streams and events over the simulated driver, where CuPy's own runtime cannot run."""

import contextlib
import threading
from types import SimpleNamespace

import simulated as cuda


class Event:
    def __init__(self, disable_timing):
        self.ptr = cuda.create("cuEventCreate", 2)

    @property
    def done(self):
        return cuda.has_finished(self.ptr)

    def synchronize(self):
        cuda.call("cuEventSynchronize", self.ptr)


class Stream:
    def __init__(self, ptr=None):
        self.ptr = cuda.new_stream() if ptr is None else ptr
        self.device_id = 0 if ptr is None else -1

    def __enter__(self):
        _current.streams.append(self)
        return self

    def __exit__(self, *error):
        _current.streams.pop()

    def __del__(self):
        if self.device_id == 0:
            cuda.call("cuStreamDestroy_v2", self.ptr)

    def record(self, event):
        cuda.call("cuEventRecord", event.ptr, self.ptr)
        return event

    def is_capturing(self):
        return cuda.is_captured(self.ptr)


Stream.null, Stream.ptds = Stream(0), Stream(2)


class _Current(threading.local):
    def __init__(self):
        self.streams = [Stream.null]


_current = _Current()

# What needs a driver, by its name in cupy.cuda.
RUNTIME = {
    "Device": lambda ordinal: contextlib.nullcontext(),
    "Event": Event,
    "Stream": Stream,
    "get_current_stream": lambda ordinal: _current.streams[-1],
    "runtime": SimpleNamespace(getDevice=lambda: 0),
    "set_allocator": None,
}


def whole_module():
    """With the rest, for a machine without CuPy."""
    return SimpleNamespace(
        cuda=SimpleNamespace(
            MemoryPointer=lambda mem, offset: SimpleNamespace(mem=mem, ptr=mem.ptr + offset),
            UnownedMemory=lambda ptr, size, owner, device: SimpleNamespace(ptr=ptr, _owner=owner),
            memory=SimpleNamespace(OutOfMemoryError=type("OutOfMemoryError", (MemoryError,), {})),
        )
    )
