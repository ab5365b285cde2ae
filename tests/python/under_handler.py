"""A pytest plugin that runs NumPy's own tests with arrays from the pool."""

import mc_runtime
import numpy as np
import pytest
from numpy._core.multiarray import get_handler_name

pool = mc_runtime.use_in_numpy()


@pytest.fixture(autouse=True)
def handler_is_ours():
    np.random.seed(1)  # some of its tests draw numbers with no seed
    assert get_handler_name() == "mc_runtime"


def pytest_terminal_summary(terminalreporter):
    terminalreporter.write_line(str(pool.stats()))
