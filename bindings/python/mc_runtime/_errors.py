"""One exception for each mc_status. The message is mc_last_error()."""


class Error(Exception):
    """A call into the library failed."""


class InvalidArgumentError(Error, ValueError):
    """The call was refused, and changed nothing."""


class OutOfMemoryError(Error, MemoryError):
    """The device is full, or the pool's limit is reached."""


class NoDeviceError(Error, RuntimeError):
    """There is no such device. The message has each adapter's reason."""


class UnsupportedError(Error, RuntimeError):
    """The device cannot do this."""


class BuildError(Error, RuntimeError):
    """Source did not compile. The message has the compiler's log."""


class DeviceError(Error, RuntimeError):
    """The driver or the device failed."""


def for_status(status: int) -> type[Error]:
    return {
        1: InvalidArgumentError,
        2: OutOfMemoryError,
        3: NoDeviceError,
        4: UnsupportedError,
        5: BuildError,
    }.get(status, DeviceError)
