# REQUIRES: numpy
# RUN: rm -rf %t && mkdir %t && cd %t && %harness %s %runtime && rm -rf %t
"""Memory does not follow the size of a trace, and tensors too large for the heap stay right."""

import subprocess
import sys

import numpy as np
from harness import expect, record, tool

MEGABYTE = 2**20
PEAK = """import resource, subprocess, sys
status = subprocess.run(sys.argv[2:], stdout=subprocess.DEVNULL).returncode
assert status == int(sys.argv[1]), status
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * 1024)"""


def peak_bytes(*args, status=0):
    # A child's peak starts at its parent's, so the parent is a small process.
    parent = [sys.executable, "-Sc", PEAK, str(status)]
    return int(subprocess.check_output([*parent, "debug-print", *args]))


tile = np.arange(MEGABYTE, dtype="f8")
record("small.trace", {"tile": tile})
record("large.trace", [("tile", tile)] * 32)
baseline = peak_bytes("summary", "small.trace")
for command in (["summary"], ["show"], ["diff", "large.trace"], ["export", "-o", "large.npz"]):
    growth = peak_bytes(*command, "large.trace") - baseline
    assert growth < 96 * MEGABYTE, (command, growth)

# Every element of every pair differs, in a second trace and in an archive of references.
record("doubled.trace", [("tile", tile * 2)] * 32)
names = [f"tile{i}" for i in range(32)]
record("named.trace", dict.fromkeys(names, tile))
np.savez("doubled.npz", **dict.fromkeys(names, tile * 2))
expect(tool("diff", "named.trace", "doubled.npz", status=1), "32 of 32 pairs differ")
for status, *command in (
    (1, "diff", "--auto", "large.trace", "doubled.trace"),
    (0, "report", "large.trace", "doubled.trace"),
    (1, "diff", "named.trace", "doubled.npz"),
):
    growth = peak_bytes(*command, status=status) - baseline
    assert growth < 96 * MEGABYTE, (command, growth)

matrix = np.arange(2500 * 2000, dtype="f4").reshape(2500, 2000)
record("matrix.trace", {"matrix": matrix})
matrix[2499, 1998] = 0
np.save("matrix.npy", matrix.astype(">f4", order="F"))
expect(tool("diff", "matrix.trace", "matrix.npy", status=1), "[2499, 1998], the first of 1 ")

# The index of this many records is spilled to a file.
counts = [(f"n{i % 100}", np.array(i)) for i in range(20000)]
record("a.trace", counts)
counts[12345] = ("n45", np.array(-1))
record("b.trace", counts)
expect(tool("diff", "a.trace", "b.trace", status=1), "A:     12345", "1 of 20000 pairs differ")
