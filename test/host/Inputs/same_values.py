"""Reads pairs of a compact record and a line of hexadecimal floats, and requires the same floats."""

import math
import struct
import sys

lines = sys.stdin.read().splitlines()
assert len(lines) == 3 * int(sys.argv[1]), len(lines)
for number, (printed, expected) in enumerate(zip(lines[1::3], lines[2::3], strict=True)):
    pairs = zip(printed.strip("[], ").split(", "), expected.split(), strict=True)
    for pattern, (ours, theirs) in enumerate(pairs):
        a, b = float(ours), float.fromhex(theirs)
        same = math.isnan(a) if math.isnan(b) else struct.pack("f", a) == struct.pack("f", b)
        assert same, f"type {number}, pattern {pattern:#x}: printed {ours}, but it is {b}"
