# REQUIRES: numpy
# RUN: rm -rf %t && mkdir %t && cd %t && %harness %s %runtime %build/lib/python
"""`debug_print.assert_close` with NumPy alone."""

import ctypes
import os
import sys
from pathlib import Path
from unittest import TestCase

import numpy as np
from harness import LIBRARY, bf16, dump, record

sys.path.insert(0, sys.argv[2])
from debug_print import assert_close  # noqa: E402

raises = TestCase().assertRaisesRegex
x = np.random.default_rng(4).normal(size=(20, 30))
z = np.array([1 + 2j, 3 - 4j])
trace = record("-a run", {"layer.x": bf16(x), "z": z, "n": np.array(3), "none": np.ones((0, 2))})

# The trace that the variable names must survive being read.
os.environ["DEBUG_PRINT_TRACE"] = trace
result = assert_close(trace, {"layer": {"x": x}, "z": z, "n": 3, "none": np.ones((0, 2))})
assert result["counts"]["pairs"] == 4 and 0 < result["pairs"][0]["relative_l2"] < 2**-8
for same in (x.astype(">f4"), np.asfortranarray(x), x[::-1].copy()[::-1], x.tolist()):
    assert_close(Path(trace), same, "layer.x")
assert_close(trace, x, "layer.x", rtol=2**-8)
assert_close(trace, {"y": x}, rename={"layer.x": "y"})
assert_close(trace, trace, atol=0)
with raises(AssertionError, "first divergence: layer.x"):
    assert_close(trace, x, "layer.x", atol=0)
with raises(AssertionError, r"(?s)first out of line: layer.x.*A is B times 0\.5"):
    assert_close(trace, {"layer.x": 2 * x})
with raises(AssertionError, "only in B: typo"):
    assert_close(trace, {"z": z, "typo": z})
with raises(ValueError, "say with --name"):
    assert_close(trace, x)
with raises(ValueError, "nothing to compare"):
    assert_close(trace, {})
with raises(ValueError, "--tolerance.* is not a flag"):
    assert_close(trace, {"z": z}, tolerance=1)
with raises(ValueError, "taken twice"):
    assert_close(trace, {"layer.x": x, "layer": {"x": x}})
with raises(TypeError, "z holds object"):
    assert_close(trace, {"z": None})

# A test may read the trace that its own process is writing.
os.environ["DEBUG_PRINT_TRACE"] = "own"
library = ctypes.CDLL(LIBRARY)
for values in ([1.0, 2.0], [3.0, 4.0]):
    dump(library, "v", np.array(values))
    assert_close("own", values)
dump(library, "v", np.array([np.nan, 1]))
assert_close("own", [np.nan, 1], equal_nan=True)
with raises(AssertionError, "1 of 2 elements are NaN on both sides"):
    assert_close("own", [np.nan, 1])
assert "torch" not in sys.modules
