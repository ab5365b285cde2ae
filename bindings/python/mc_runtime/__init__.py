"""Memory pools and device-wide algorithms for CUDA, OpenCL and the native CPU.

Importing this starts no driver and imports no framework.
"""

from . import _native
from ._arguments import Operator
from ._array import Array
from ._cupy import record_stream, use_in_cupy
from ._devices import Device, default_device, devices, find_device
from ._errors import (
    BuildError,
    DeviceError,
    Error,
    InvalidArgumentError,
    NoDeviceError,
    OutOfMemoryError,
    UnsupportedError,
)
from ._histogram import EvenBins, histogram_channels, histogram_even, histogram_range
from ._numpy import use_in_numpy
from ._pool import Pool, PoolStats
from ._reduce import (
    argmax,
    argmin,
    reduce,
    reduce_by_key,
    run_length_encode,
    scan,
    segmented_reduce,
    transform_reduce,
)
from ._select import partition, partition_three_way, select, unique_by_key, unique_consecutive
from ._site import DLPackArray, to_device
from ._sort import merge, merge_pairs, sort, sort_pairs, top_k, top_k_pairs
from ._torch import torch_mem_pool, use_in_torch
from ._transform import adjacent_difference, copy_batch, transform

__version__ = _native.version

__all__ = [
    "Array",
    "BuildError",
    "DLPackArray",
    "Device",
    "DeviceError",
    "Error",
    "EvenBins",
    "InvalidArgumentError",
    "NoDeviceError",
    "Operator",
    "OutOfMemoryError",
    "Pool",
    "PoolStats",
    "UnsupportedError",
    "adjacent_difference",
    "argmax",
    "argmin",
    "copy_batch",
    "default_device",
    "devices",
    "find_device",
    "histogram_channels",
    "histogram_even",
    "histogram_range",
    "merge",
    "merge_pairs",
    "partition",
    "partition_three_way",
    "record_stream",
    "reduce",
    "reduce_by_key",
    "run_length_encode",
    "scan",
    "segmented_reduce",
    "select",
    "sort",
    "sort_pairs",
    "to_device",
    "top_k",
    "top_k_pairs",
    "torch_mem_pool",
    "transform",
    "transform_reduce",
    "unique_by_key",
    "unique_consecutive",
    "use_in_cupy",
    "use_in_numpy",
    "use_in_torch",
]
