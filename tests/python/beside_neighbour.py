"""Usage: beside_neighbour.py LIBRARY {wheel,neighbour}-first {local,global} {works,has-no-adapters}"""

import ctypes
import os
import sys

path, order, scope, expected = sys.argv[1:]
mode = os.RTLD_NOW | (os.RTLD_GLOBAL if scope == "global" else os.RTLD_LOCAL)


def wheel():
    sys.setdlopenflags(mode)
    import mc_runtime as mc

    sys.setdlopenflags(os.RTLD_NOW)
    import numpy as np

    pool = mc.use_in_numpy()
    keys = mc.sort(np.arange(10**6)[::-1])
    assert keys[0] == 0 and pool.stats().live_bytes >= keys.nbytes


def neighbour():
    work = ctypes.CDLL(path, mode).neighbour_work
    work.restype = ctypes.c_char_p
    error = work().decode()
    assert not error if expected == "works" else "adapters found: none" in error, error


for step in 2 * ([wheel, neighbour] if order == "wheel-first" else [neighbour, wheel]):
    step()
