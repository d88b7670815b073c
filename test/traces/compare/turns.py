# REQUIRES: numpy
# RUN: rm -rf %t && mkdir %t && cd %t && %harness %s %runtime
"""Runs whose counts do not agree, and records that give little to compare."""

import numpy as np
from harness import expect, python, record, tool

STEPS = """
for step in range({}, 4):
    dp.step(step)
    dp.print_tensor(step, "x")
"""
python(STEPS.format(0), DEBUG_PRINT_TRACE="whole")
python(STEPS.format(2), DEBUG_PRINT_TRACE="resumed")
expect(tool("diff", "resumed", "whole", "--paired-only"), "no difference in 2 pairs")

python("""
for path, last in [("first", 2), ("second", 3)]:
    with dp.options(trace=path):
        for value in (1, last):
            dp.print_tensor(value, "x")
""")
expect(tool("diff", "first", "second", status=1), "its counts ran on", "1 of 2 pairs differ")

UNREAD = "dp.print_tensor(np.array([{}], np.longdouble), 'wide')"
for path, value in [("a", 1), ("b", 2)]:
    python(UNREAD.format(value), DEBUG_PRINT_TRACE=path)
    python(UNREAD.format(value) + "; dp.print_tensor(1)", DEBUG_PRINT_TRACE=path + "+")
expect(tool("diff", "a", "b", status=2), "no record was read")
expect(tool("diff", "a+", "b+"), "in 1 of them neither side was read")

x = np.ones(4, "f2")
record("whole", {"x": x, "bias": x})
record("part.0", {"x": x[:2], "bias": x}, RANK="0", WORLD_SIZE="2")
record("part.1", {"x": x[2:]}, RANK="1", WORLD_SIZE="2")
expect(tool("diff", "part.%r", "whole", "--concat=0"), "not every rank has bias")

for sign, status in [(-1, 0), (1, 1)]:
    record("a", {"x": np.array([1, sign * np.inf], "f2")})
    record("b", {"x": np.array([1, sign * 65504], "f2")})
    tool("diff", "a", "b", "--auto", status=status)
