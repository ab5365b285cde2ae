"""A pytest plugin that runs the real CuPy on the simulated driver, with its arrays from the pools.

CuPy takes the CUDA runtime's functions from a table of cuda.bindings, so preloading misses them.
"""

import ctypes
import importlib
import os

import mc_runtime as mc
from cuda.bindings import cyruntime

runtime = ctypes.CDLL(os.environ["MC_TEST_CUDART"])
set_pointer = ctypes.pythonapi.PyCapsule_SetPointer
for name, capsule in cyruntime.__pyx_capi__.items():
    if hasattr(runtime, name):
        set_pointer(ctypes.py_object(capsule), runtime[name])
importlib.import_module("cupy")
mc.use_in_cupy()
